import type { MarkedToken, Token } from "marked";
import { type ComponentProps, createContext, memo, useContext, useMemo, useRef } from "react";
import { CodeBlock } from "./markdown_code";
import { inline, Maths } from "./markdown_inline";
import { type MathsToken, type Parsed, parse } from "./markdown_lexer";
import { Table } from "./markdown_table";

export { CopyButton } from "./copy_button";
export { CodeBlock };

/** The link definitions: the one thing outside a block's own text that changes how it reads. */
const Definitions = createContext("");

interface Drawn {
  token: Token;
  definitions: string;
}

const unchanged = (a: Drawn, b: Drawn) => a.token.raw === b.token.raw && a.definitions === b.definitions;

function Blocks({ tokens }: { tokens: Token[] }) {
  const definitions = useContext(Definitions);
  return tokens.map((token, index) => <Block key={index} token={token} definitions={definitions} />);
}

const Block = memo(({ token: any }: Drawn) => {
  const token = any as MarkedToken | MathsToken;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    // A tight list holds text where a loose one holds paragraphs, and turns loose as it grows.
    case "text":
    case "paragraph":
      return <p dir="auto">{inline(token.tokens)}</p>;
    case "heading": {
      const Heading = `h${token.depth}` as "h1";
      // The page has its own first-level heading.
      return (
        <Heading dir="auto" aria-level={token.depth === 1 ? 2 : undefined}>
          {inline(token.tokens)}
        </Heading>
      );
    }
    case "code":
      return <CodeBlock code={token.text} info={token.lang} />;
    case "table":
      return <Table token={token} />;
    case "hr":
      return <hr />;
    case "maths":
      return <Maths {...token} />;
    case "blockquote":
    case "list_item": {
      const Container = token.type === "blockquote" ? "blockquote" : "li";
      return (
        <Container>
          <Blocks tokens={token.tokens} />
        </Container>
      );
    }
    case "list": {
      const List = token.ordered ? "ol" : "ul";
      return (
        <List start={token.start === "" ? undefined : token.start}>
          <Blocks tokens={token.items} />
        </List>
      );
    }
    default:
      return inline([token]);
  }
}, unchanged);

export function Markdown({ text, ...props }: { text: string } & ComponentProps<"div">) {
  const last = useRef<Parsed | undefined>(undefined);
  const parsed = useMemo(() => {
    try {
      last.current = parse(text.replace(/\r\n?/g, "\n"), last.current);
    } catch {
      // Thousands of nested quotes or lists overflow the lexer's stack.
      last.current = undefined;
    }
    return last.current;
  }, [text]);

  return (
    <div {...props}>
      {parsed ? (
        <Definitions value={JSON.stringify(parsed.links)}>
          <Blocks tokens={parsed.blocks} />
        </Definitions>
      ) : (
        <CodeBlock code={text} />
      )}
    </div>
  );
}
