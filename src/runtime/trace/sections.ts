import type { PierEvent } from "../events/table.ts";
import type { Section } from "./records.ts";

const PROMPT = "Prompt";

/** Divides a chat's events into turns, and the stretches between them. */
export class Sections {
  current: Section = { id: 0, title: "Start" };
  #turns = 0;
  #settled = false;

  advance(event: PierEvent): void {
    const title = this.#titleBegunBy(event) ?? (this.#settled ? "Between runs" : undefined);
    if (title) this.current = { id: this.current.id + 1, title };
    this.#settled = event.type === "agent_settled";
  }

  #titleBegunBy(event: PierEvent): string | undefined {
    switch (event.type) {
      case "session_start":
        return event.reason === "startup" ? undefined : `Start (${event.reason})`;
      case "input":
        // A message sent during a run belongs to the turn that it arrives in.
        return event.streamingBehavior ? undefined : PROMPT;
      case "before_agent_start":
      case "agent_start":
        return this.current.title === PROMPT ? undefined : PROMPT;
      case "turn_start":
        return `Turn ${++this.#turns}`;
      case "agent_end":
        return "End of the run";
      case "session_shutdown":
        return `Shutdown (${event.reason})`;
      default:
        return undefined;
    }
  }
}
