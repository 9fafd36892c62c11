import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";

const lowlight = createLowlight(common);

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

export default function Highlighted({ text, language }: { text: string; language: string }): ReactNode {
  return lowlight.registered(language) ? lowlight.highlight(language, text).children.map(toElement) : text;
}

function toElement(node: Node, key: number): ReactNode {
  if (node.type !== "element") return node.type === "text" ? node.value : null;
  return (
    <span key={key} className={[node.properties.className].flat().join(" ")}>
      {node.children.map(toElement)}
    </span>
  );
}
