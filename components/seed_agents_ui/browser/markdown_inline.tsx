import ImageIcon from "lucide-react/dist/esm/icons/image.mjs";
import type { MarkedToken, Token } from "marked";
import { memo, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { GrowingText } from "./growing_text";
import { lazyModule } from "./lazy";
import type { MathsToken, ReferenceToken } from "./markdown_lexer";
import { SeedLink } from "./seed_link";
import { Reference } from "./seed_reference";

const LINK_SCHEMES = ["https:", "http:", "mailto:", "hm:", "ipfs:"];
const IMAGE_SCHEMES = ["https:", "http:"];

const useTypesetter = lazyModule(() => import("./typesetter"));

function decodeEntities(text: string) {
  if (typeof document === "undefined") return text;
  return text.replace(/&#?\w{1,31};/g, (entity) => {
    const decoder = document.createElement("textarea");
    decoder.innerHTML = entity;
    // HTML also reads the start of `&copyright;` as a character; markdown does not.
    return [...decoder.value].length === 1 ? decoder.value : entity;
  });
}

function safeUrl(href: string, schemes: string[]) {
  const url = URL.canParse(href) ? new URL(href) : undefined;
  return url && schemes.includes(url.protocol) ? url : undefined;
}

export const Maths = memo(({ text, raw, display }: Omit<MathsToken, "type">) => {
  const typesetter = useTypesetter(true);
  const target = useRef<HTMLSpanElement>(null);

  useLayoutEffect(() => {
    if (!target.current) return;
    target.current.textContent = raw;
    try {
      typesetter?.render(text, target.current, { displayMode: display, strict: false, maxSize: 20 });
    } catch {
      target.current.textContent = raw;
    }
  }, [typesetter, text, raw, display]);

  return <span ref={target} className="sa-maths" data-display={display || undefined} />;
});

/** An address can carry what the model has read to someone else, so nothing is fetched unasked. */
function RemoteImage({ url, alt }: { url: URL; alt: string }) {
  const [state, setState] = useState<"waiting" | "asked" | "failed">("waiting");
  if (state === "asked") {
    return <img src={url.href} alt={alt} referrerPolicy="no-referrer" onError={() => setState("failed")} />;
  }
  return (
    <button
      type="button"
      className="sa-image-placeholder"
      title={url.href}
      onClick={(event) => {
        event.preventDefault(); // It may be inside a link.
        setState("asked");
      }}
    >
      <ImageIcon size={16} />
      {alt && <span>{alt}</span>}
      <small>
        {state === "failed" ? "Could not load" : "Load"} image from {url.host}
      </small>
    </button>
  );
}

function draw(token: MarkedToken | MathsToken | ReferenceToken, key: number): ReactNode {
  switch (token.type) {
    case "strong":
    case "em":
    case "del":
      return <token.type key={key}>{inline(token.tokens)}</token.type>;
    case "codespan":
      return <code key={key}>{token.text}</code>;
    case "br":
      return <br key={key} />;
    case "checkbox":
      return <input key={key} type="checkbox" checked={token.checked} aria-label="Done" disabled />;
    case "maths":
      return <Maths key={key} {...token} />;
    case "reference":
      return <Reference key={key} link={token.link} isEmbed={token.isEmbed} />;
    case "link": {
      const url = safeUrl(decodeEntities(token.href), LINK_SCHEMES);
      if (!url) break;
      return (
        <SeedLink key={key} href={url.href} title={url.href}>
          {inline(token.tokens)}
        </SeedLink>
      );
    }
    case "image": {
      const url = safeUrl(decodeEntities(token.href), IMAGE_SCHEMES);
      if (!url) break;
      // The key ties the person's consent to this one address.
      return <RemoteImage key={`${key} ${url}`} url={url} alt={token.text} />;
    }
    case "escape":
      return <GrowingText key={key} text={token.text} />;
    case "text":
      return <GrowingText key={key} text={decodeEntities(token.raw)} />;
  }
  return <GrowingText key={key} text={token.raw} />;
}

export const inline = (tokens: Token[] = []) => (tokens as MarkedToken[]).map(draw);
