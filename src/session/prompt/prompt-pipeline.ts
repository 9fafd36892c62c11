import type { ImageContent, TextContent, UserMessage } from "@earendil-works/pi-ai";
import type { PromptOptions } from "../../api/index.ts";
import { expandPrompt } from "../../resources/expand.ts";
import type { Resources } from "../../resources/resources.ts";
import { accept, content as messageContent, customMessage, MAX_MESSAGE_CHARS } from "../../runtime/shapes.ts";
import type { Activity } from "../activity.ts";
import type { Compactor } from "../compaction/compactor.ts";
import type { SessionCore } from "../core.ts";
import type { Recorder } from "../run/recorder.ts";
import type { Runs } from "../run/runs.ts";
import { type CustomMessageDraft, toCustomMessage } from "./custom-message.ts";
import type { Delivery, MessageQueue, UserInput } from "./message-queue.ts";

export interface CustomMessageOptions {
  triggerTurn?: boolean;
  deliverAs?: Delivery | "nextTurn";
}

export interface SubmitOptions extends PromptOptions {
  /** What goes back to the user if the message is never sent, when that differs from the text. */
  input?: UserInput;
  /** Content that goes to the model after the text, untouched by `input` handlers and templates. */
  attachments?: (TextContent | ImageContent)[];
}

interface Parts {
  activity: Activity;
  compactor: Compactor;
  queue: MessageQueue;
  runs: Runs;
  recorder: Recorder;
  resources: () => Resources;
}

/** The way from what is typed to a run: commands, then `input` handlers, then skills and templates. */
export class PromptPipeline {
  readonly #core: SessionCore;
  readonly #parts: Parts;

  constructor(core: SessionCore, parts: Parts) {
    this.#core = core;
    this.#parts = parts;
  }

  /** Resolves when the text has been dealt with: its command or its run has ended, or it waits in the queue. */
  async submit(text: string, options: SubmitOptions = {}): Promise<void> {
    const { activity, runs } = this.#parts;
    const { expandPromptTemplates = true, streamingBehavior, preflightResult } = options;
    assertBearable(text);
    const command = expandPromptTemplates && this.commandIn(text);
    if (command) {
      await runs.announcement;
      await this.#core.runner.runCommand(command.name, command.args, { byUser: options.source !== "extension" });
      return preflightResult?.("handled");
    }
    if (activity.exclusive === "run" && !streamingBehavior) {
      throw new Error('The agent is working. Say when to deliver the message: "steer" or "followUp".');
    }
    // The run begins before the input's work ends, so the session never looks idle in between.
    const { delivered } = await activity.perform("input", async (signal) => {
      await runs.announcement;
      const message = await this.#toMessage(text, options);
      if (!message) return { delivered: preflightResult?.("handled") };
      this.#parts.compactor.assertCanFit(message);
      const attachments = options.attachments?.filter((block) => block.type === "text");
      const item = {
        message,
        delivery: streamingBehavior ?? "followUp",
        input: options.input ?? { text, images: options.images, attachments },
      };
      const isTaken = activity.exclusive !== undefined;
      const delivered = runs.deliver(item, signal);
      // After Stop, or without a model, the message goes nowhere.
      if (!signal.aborted && activity.exclusive) preflightResult?.(isTaken ? "queued" : "started");
      return { delivered };
    });
    await delivered;
  }

  /** The extension's command that the text calls, if any. */
  commandIn(text: string): { name: string; args: string } | undefined {
    const [, name, args = ""] = /^\/(\S+)\s?(.*)$/s.exec(text) ?? [];
    return name !== undefined && this.#core.runner.registry.commands().has(name) ? { name, args } : undefined;
  }

  /** Queues a message and begins no run: in an idle session it waits for the next one. */
  async enqueue(
    text: string,
    delivery: Delivery,
    { images, source }: Pick<SubmitOptions, "images" | "source">,
  ): Promise<"handled" | "queued"> {
    assertBearable(text);
    const message = await this.#toMessage(text, { images, source, streamingBehavior: delivery });
    if (message) this.#parts.queue.add({ message, delivery, input: { text, images } });
    return message ? "queued" : "handled";
  }

  /** `pi.sendUserMessage`. */
  async submitFromExtension(
    content: string | (TextContent | ImageContent)[],
    options: { deliverAs?: Delivery; expandPromptTemplates?: boolean } = {},
  ): Promise<void> {
    const parts =
      typeof content === "string"
        ? [{ type: "text" as const, text: content }]
        : accept(messageContent, content, "The message");
    const images = parts.filter((part) => part.type === "image");
    await this.submit(parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n"), {
      images: images.length > 0 ? images : undefined,
      source: "extension",
      streamingBehavior: options.deliverAs,
      expandPromptTemplates: options.expandPromptTemplates ?? false,
    });
  }

  /** `pi.sendMessage`. */
  async sendCustomMessage(draft: CustomMessageDraft, options: CustomMessageOptions = {}): Promise<void> {
    const { activity, runs, recorder } = this.#parts;
    const { deliverAs = "steer", triggerTurn } = options;
    const message = toCustomMessage(accept(customMessage, draft, "The message"));
    const running = activity.exclusive === "run";
    if (deliverAs === "nextTurn") runs.holdForNextPrompt(message);
    else if (!(triggerTurn ?? running)) recorder.recordAside(message);
    else if (running) await runs.deliver({ message, delivery: deliverAs });
    else {
      const { delivered } = await activity.perform("input", async (signal) => {
        await runs.announcement;
        return { delivered: runs.deliver({ message, delivery: deliverAs }, signal) };
      });
      await delivered;
    }
  }

  /** `undefined` if an extension handled the input. */
  async #toMessage(typed: string, options: SubmitOptions): Promise<UserMessage | undefined> {
    const { source = "interactive", expandPromptTemplates = true, attachments = [] } = options;
    const streamingBehavior = this.#parts.activity.exclusive === "run" ? options.streamingBehavior : undefined;
    const event = { type: "input", text: typed, images: options.images, source, streamingBehavior } as const;
    const outcome = await this.#core.runner.emit(event);
    if (outcome?.action === "handled") return undefined;
    const { text, images = [] } = outcome?.action === "transform" ? outcome : event;
    const expanded = expandPromptTemplates ? expandPrompt(text, this.#parts.resources()) : text;
    return {
      role: "user",
      content: [{ type: "text", text: expanded }, ...attachments, ...images],
      timestamp: Date.now(),
    };
  }
}

function assertBearable({ length }: string): void {
  if (length <= MAX_MESSAGE_CHARS) return;
  throw new Error(
    `A message may hold ${MAX_MESSAGE_CHARS.toLocaleString("en")} characters, and this one has ${length.toLocaleString("en")}. Put it in a file and name that.`,
  );
}
