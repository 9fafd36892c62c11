import type { MarkedToken, Token, Tokens } from "marked";
import { memo, type ReactNode, useMemo, useState } from "react";
import { CopyButton, IconButton } from "../controls/buttons.tsx";
import { INSERT_AT_CURSOR } from "../../protocol/transcript.ts";
import { request } from "../page/host.ts";
import { BlockReader } from "./blocks.ts";
import { Code } from "./code.tsx";
import { Gradual } from "./gradual.tsx";
import { Inline, LinkDefinitions } from "./inline.tsx";

/** Builds elements from tokens and never from HTML, so nothing that a model writes can become markup. */
export default function Markdown({ text }: { text: string }): ReactNode {
  const [reader] = useState(() => new BlockReader());
  const { blocks, links } = useMemo(() => reader.read(text), [reader, text]);
  return (
    <LinkDefinitions value={links}>
      <Gradual parts={blocks} sizeOf={sourceLength} draw={drawBlock} isBoxed />
    </LinkDefinitions>
  );
}

const sourceLength = ({ raw }: Token): number => raw.length;
const rowLength = (cells: Tokens.TableCell[]): number => cells.reduce((sum, { text }) => sum + text.length + 3, 0);

const drawBlock = (token: Token, key: number): ReactNode => <Block key={key} token={token as MarkedToken} />;
const drawItem = (token: Tokens.ListItem, key: number): ReactNode => <ListItem key={key} token={token} />;
const drawRow = (cells: Tokens.TableCell[], key: number): ReactNode => <Row key={key} cells={cells} />;

function Blocks({ tokens }: { tokens: Token[] }): ReactNode {
  return <Gradual parts={tokens} sizeOf={sourceLength} draw={drawBlock} />;
}

const sameSource = (one: { token: Token }, other: { token: Token }): boolean => one.token.raw === other.token.raw;

const Block = memo(function Block({ token }: { token: MarkedToken }): ReactNode {
  switch (token.type) {
    case "heading":
      return (
        <div role="heading" aria-level={token.depth} className={`heading level-${token.depth}`}>
          <Inline text={token.text} />
        </div>
      );
    case "paragraph":
    case "text":
      return (
        <p>
          <Inline text={token.tokens?.[0]?.type === "checkbox" ? token.text.slice("[x] ".length) : token.text} />
        </p>
      );
    case "code":
      return <CodeBlock text={token.text} language={token.lang?.split(/[\s:]/)[0]} />;
    case "blockquote":
      return (
        <blockquote>
          <Blocks tokens={token.tokens} />
        </blockquote>
      );
    case "list": {
      const items = <Gradual parts={token.items} sizeOf={sourceLength} draw={drawItem} />;
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return <Table token={token} />;
    case "hr":
      return <hr />;
    case "html":
      return <p className="plain-text">{token.raw.trimEnd()}</p>;
    default:
      return null;
  }
}, sameSource);

const ListItem = memo(function ListItem({ token }: { token: Tokens.ListItem }): ReactNode {
  return (
    <li className={token.task ? "task" : undefined}>
      {token.task && (
        <span
          role="img"
          aria-label={token.checked ? "Done" : "To do"}
          className={`codicon codicon-${token.checked ? "pass" : "circle-large"}`}
        />
      )}
      <Blocks tokens={token.tokens} />
    </li>
  );
}, sameSource);

function Table({ token }: { token: Tokens.Table }): ReactNode {
  return (
    <div className="table" role="group" aria-label="Table" tabIndex={0}>
      <table>
        <thead>
          <Row cells={token.header} />
        </thead>
        <tbody>
          <Gradual parts={token.rows} sizeOf={rowLength} draw={drawRow} />
        </tbody>
      </table>
    </div>
  );
}

const Row = memo(
  function Row({ cells }: { cells: Tokens.TableCell[] }): ReactNode {
    const row = cells.map(({ header, align, text }, index) => {
      const Cell = header ? "th" : "td";
      return (
        <Cell key={index} style={align ? { textAlign: align } : undefined}>
          <Inline text={text} />
        </Cell>
      );
    });
    return <tr>{row}</tr>;
  },
  ({ cells: one }, { cells: other }) =>
    one.length === other.length &&
    one.every(({ text, align }, at) => text === other[at]?.text && align === other[at].align),
);

function CodeBlock({ text, language }: { text: string; language?: string }): ReactNode {
  return (
    <div className="code-block panel">
      <div className="toolbar floating">
        <IconButton icon="insert" label="Insert at cursor" onClick={() => void request(INSERT_AT_CURSOR, { text })} />
        <CopyButton label="Copy code" text={text} />
      </div>
      <Code text={text} language={language} />
    </div>
  );
}
