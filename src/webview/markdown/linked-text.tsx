import type { ReactNode } from "react";
import { PossibleFileLink } from "../controls/file-link.tsx";
import { splitAtPaths } from "./paths.ts";

/** Plain text in which paths open their files. */
export function LinkedText({ text }: { text: string }): ReactNode {
  return splitAtPaths(text).map((run, index) =>
    run.location ? (
      <PossibleFileLink key={index} location={run.location}>
        {run.text}
      </PossibleFileLink>
    ) : (
      run.text
    ),
  );
}
