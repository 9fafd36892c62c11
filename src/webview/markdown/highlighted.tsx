import { lazy, type ReactNode } from "react";
import type { lowlight } from "./lowlight.ts";

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

export const Highlighted = lazy(async () => {
  const { lowlight } = await import("./lowlight.ts");
  const draw = ({ text, language }: { text: string; language: string }): ReactNode =>
    lowlight.registered(language) ? lowlight.highlight(language, text).children.map(toElement) : text;
  return { default: draw };
});

function toElement(node: Node, key: number): ReactNode {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return (
    <span key={key} className={[node.properties.className].flat().join(" ")}>
      {node.children.map(toElement)}
    </span>
  );
}
