import { memo, type ReactNode } from "react";
import { WORKING } from "../../protocol/surfaces.ts";
import type { Item, ProseItem } from "../../protocol/transcript.ts";
import { CopyButton } from "../controls/buttons.tsx";
import { Callout, Failure } from "../controls/callout.tsx";
import { Icon } from "../controls/icon.tsx";
import { InlineImage } from "../controls/image.tsx";
import { useHostState } from "../page/host.ts";
import { LinkedText } from "../markdown/linked-text.tsx";
import { DrawnEntry } from "../surfaces/drawn.tsx";
import { TransformedProse } from "../surfaces/markdown-transform.tsx";
import { ToolCall } from "../tools/tool-call.tsx";
import { Fold } from "./fold.tsx";
import { UserMessage } from "./user-message.tsx";

export const ItemView = memo(function ItemView({ item, isRevealed }: { item: Item; isRevealed?: boolean }): ReactNode {
  return (
    <div className="item" data-item={item.id} data-kind={item.kind} aria-current={isRevealed || undefined}>
      <ItemContent item={item} />
    </div>
  );
});

function ItemContent({ item }: { item: Item }): ReactNode {
  switch (item.kind) {
    case "user":
      return <UserMessage item={item} />;
    case "reply":
      return (
        <>
          <TransformedProse
            text={item.text}
            messageType="assistant"
            isStreaming={item.streaming}
            messageId={item.entryId}
          />
          {!item.streaming && (
            <div className="toolbar floating">
              <CopyButton label="Copy reply" text={item.text} />
            </div>
          )}
        </>
      );
    case "thinking":
      return <Thinking item={item} />;
    case "summary":
      return (
        <Fold id={item.id} icon="fold" title={item.title}>
          <TransformedProse text={item.text} messageType="summary" />
        </Fold>
      );
    case "tool":
      return <ToolCall item={item} />;
    case "customMessage":
      return (
        <DrawnEntry kind="message" entryId={item.entryId} customType={item.customType}>
          <div className="custom-message">
            <div className="muted">{item.customType}</div>
            <TransformedProse text={item.text} messageType="custom" messageId={item.entryId} />
            {item.images.map((image, index) => (
              <InlineImage key={index} image={image} label={`Image ${index + 1}`} />
            ))}
          </div>
        </DrawnEntry>
      );
    case "customEntry":
      return <DrawnEntry kind="entry" entryId={item.entryId} customType={item.customType} />;
    case "failure":
      return <Failure item={item} />;
    case "notice":
      return (
        <Callout severity={item.severity} actions={item.actions}>
          {item.source && <span className="muted">{item.source}: </span>}
          <LinkedText text={item.text} />
        </Callout>
      );
    case "answer":
      return (
        <div className="answer" title={item.source}>
          <Icon name="comment" />
          <div className="plain-text">
            <span className="muted">{item.question}</span> <strong>{item.answer}</strong>
          </div>
        </div>
      );
    case "marker":
      return <div className="marker">{item.text}</div>;
  }
}

function Thinking({ item: { id, text, streaming, entryId } }: { item: ProseItem & { id: string } }): ReactNode {
  const { thinkingLabel = streaming ? "Thinking…" : "Thought" } = useHostState(WORKING);
  return (
    <Fold id={id} icon="lightbulb" title={thinkingLabel}>
      <TransformedProse text={text} messageType="assistant-thinking" isStreaming={streaming} messageId={entryId} />
    </Fold>
  );
}
