declare module "*.css";

// The package's index would pull every icon into a development build.
declare module "lucide-react/dist/esm/icons/*.mjs" {
  const Icon: import("react").ComponentType<{ size?: number }>;
  export default Icon;
}

// Reflex brings the router.
declare module "react-router" {
  export const Link: import("react").ComponentType<import("react").ComponentProps<"a"> & { to: string }>;
  export type Path = { pathname: string; search: string; hash: string };
  export function useLocation(): Path;
  export function useNavigate(): (to: string, options: { replace: boolean }) => void;
  export function useSearchParams(): [
    URLSearchParams,
    (next: URLSearchParams, options: { replace: boolean }) => void,
  ];
  export function useBlocker(
    blocks: (move: { nextLocation: Path; historyAction: "POP" | "PUSH" | "REPLACE" }) => boolean,
  ): { state: "blocked"; location: Path; reset(): void } | { state: "unblocked" | "proceeding" };
}

declare module "$/utils/context-registry" {
  export type StateStore = { getSnapshot(state: string): Record<string, unknown> | undefined };
  export const StateStoreContext: import("react").Context<StateStore>;
  export type ReflexEvent = { name: string; payload?: Record<string, unknown> };
  export const eventLoop: { addEvents(events: ReflexEvent[], args: unknown[], actions: object): void };
  export const app: {
    initialState: Record<string, unknown>;
    initialEvents(first: boolean): { payload?: object }[];
  };
}
