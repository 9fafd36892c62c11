import type { ReactNode } from "react";
import { STATUS } from "../protocol/chat.ts";
import { ActivityLine } from "./activity-line.tsx";
import { Announcer } from "./announcer.tsx";
import { Banners } from "./banners.tsx";
import { Cards } from "./cards.tsx";
import { ChatSwitcher } from "./chat-switcher.tsx";
import { Composer } from "./composer/composer.tsx";
import { Context } from "./context/context.tsx";
import { Jobs } from "./jobs.tsx";
import { useHostState, useIsConnected } from "./page/host.ts";
import { Queue } from "./queue.tsx";
import { ChangedFiles } from "./review/changed-files.tsx";
import { Areas } from "./surfaces/areas.tsx";
import { Screens } from "./surfaces/screens.tsx";
import { Transcript } from "./transcript/transcript.tsx";

export function App(): ReactNode {
  const { phase } = useHostState(STATUS);
  const isConnected = useIsConnected();
  return (
    <main className="chat" data-phase={phase} aria-label="Pier chat" aria-busy={!isConnected}>
      <ChatSwitcher />
      <Banners />
      <Areas place="header" />
      <Transcript />
      <div className="dock column">
        <Cards />
        <ActivityLine />
        <Queue />
        <Jobs />
        <ChangedFiles />
        <Context />
        <Areas place="aboveEditor" />
        <Screens />
        <Composer />
        <Areas place="belowEditor" />
        <Areas place="footer" />
      </div>
      <Announcer />
    </main>
  );
}
