import { memo, type ReactNode } from "react";
import type { Item } from "../../protocol/transcript.ts";
import { CopyButton } from "../controls/buttons.tsx";
import { Callout } from "../controls/callout.tsx";
import { Icon } from "../controls/icon.tsx";
import { InlineImage } from "../controls/image.tsx";
import { LinkedText } from "../markdown/linked-text.tsx";
import { Prose } from "../markdown/prose.tsx";
import { ToolCall } from "../tools/tool-call.tsx";
import { Fold } from "./fold.tsx";
import { UserMessage } from "./user-message.tsx";

export const ItemView = memo(function ItemView({ item }: { item: Item }): ReactNode {
  return (
    <div className="item" data-item={item.id} data-kind={item.kind}>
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
          <Prose text={item.text} />
          {!item.streaming && (
            <div className="toolbar floating">
              <CopyButton label="Copy reply" text={item.text} />
            </div>
          )}
        </>
      );
    case "thinking":
      return <Fold id={item.id} icon="lightbulb" title={item.streaming ? "Thinking…" : "Thought"} text={item.text} />;
    case "summary":
      return <Fold id={item.id} icon="fold" title={item.title} text={item.text} />;
    case "tool":
      return <ToolCall item={item} />;
    case "customMessage":
      return (
        <div className="custom-message">
          <div className="muted">{item.customType}</div>
          <Prose text={item.text} />
          {item.images.map((image, index) => (
            <InlineImage key={index} image={image} label={`Image ${index + 1}`} />
          ))}
        </div>
      );
    case "customEntry":
      return null;
    case "failure":
      return (
        <Callout severity="error" actions={item.actions}>
          {item.text}
          {item.advice && <p className="advice">{item.advice}</p>}
        </Callout>
      );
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
