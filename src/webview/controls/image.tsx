import type { ReactNode } from "react";
import type { DraftImage } from "../../protocol/draft.ts";

export function InlineImage({ image, label }: { image: DraftImage; label: string }): ReactNode {
  return <img className="image" alt={label} src={`data:${image.mimeType};base64,${image.data}`} />;
}
