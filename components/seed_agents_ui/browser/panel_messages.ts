/** What passes between the panel's frame and the page around it. */

/** What the reader is looking at. */
export type PageContext = {
  url?: string;
  title?: string;
  selection?: string;
  documentId?: string;
  view?: string;
  sidePanel?: string;
  comment?: string;
  block?: string;
  /** Characters of the block, as `start:end`. */
  range?: string;
  draft?: string;
  /** A host's own. */
  lines?: string[];
};

export type FrameMessage = { seedAgents: "ready" | "close" };
export type HostMessage = { seedAgents: "context"; context: PageContext } | { seedAgents: "focus" };
