/** The page of a screen that has a tab of its own in the editor area. */
import "../../../media/styles/screen.css";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { SURFACES } from "../../protocol/surfaces.ts";
import { connect, useHostState } from "../page/host.ts";
import { followTheme, reportPalette } from "./palette.ts";
import { ActionButton, Screen } from "./screen.tsx";

function Tab(): ReactNode {
  const [surface] = useHostState(SURFACES);
  if (surface?.place !== "screen") return null;
  return (
    <Screen surface={surface} isHome shouldFocus={() => document.hasFocus()}>
      {!surface.overlay && (
        <ActionButton id={surface.id} action="moveToChat" icon="layout-sidebar-right" label="Move into the chat" />
      )}
    </Screen>
  );
}

document.body.dataset.pier = "screen";
const root = document.getElementById("root");
if (root) createRoot(root).render(<Tab />);
window.addEventListener("focus", () => document.querySelector("textarea")?.focus());
followTheme();
connect(reportPalette);
