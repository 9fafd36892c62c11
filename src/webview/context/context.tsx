import { lazy, type ReactNode, Suspense, useState } from "react";
import { CONTEXT_PICTURE } from "../../protocol/context.ts";
import { useHostState } from "../page/host.ts";

const Picture = lazy(() => import("./picture.tsx"));

/** The picture of the last request, above the composer. Its code is in the page's script, and runs once it is opened. */
export function Context(): ReactNode {
  const picture = useHostState(CONTEXT_PICTURE);
  // One that was open when the page came to this chat leaves the keyboard where it is.
  const [wasClosed, setWasClosed] = useState(false);
  if (!picture && !wasClosed) setWasClosed(true);
  return <Suspense>{picture && <Picture {...picture} takesFocus={wasClosed} />}</Suspense>;
}
