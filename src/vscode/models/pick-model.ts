import type { Api, Model } from "@earendil-works/pi-ai";
import { preferredModel } from "../../models/model-choice.ts";
import { matchPattern, referenceOf } from "../../models/model-patterns.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { Chat } from "../chat/chat.ts";
import type { Pier } from "../commands/pier.ts";
import { labelText } from "../workbench/plain-text.ts";
import { type PickerRow, pickLive } from "../workbench/live-picker.ts";
import { takeThinkingLevel } from "./pick-thinking.ts";
import { separator } from "../workbench/prompts.ts";
import { rememberChoice } from "./recent-choice.ts";
import { refreshChats } from "./refresh.ts";
import { WAYS_IN } from "./ways-in.ts";

const LIST_TIMEOUT_MS = 15_000;
const tokens = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

interface Row extends PickerRow {
  model?: Model<Api>;
  command?: string;
}

/** A pattern that names one model switches to it. Otherwise the picker opens, filtered by the pattern. */
export async function pickModel(pier: Pier, chat: Chat, pattern?: string): Promise<void> {
  const session = await chat.ready();
  const { models, selection } = session;
  await models.refresh({ allowNetwork: false });
  const { models: matches, name, thinkingLevel } = matchPattern(pattern ?? "", await models.getAvailable());
  const [only, ...others] = new Set(matches);
  if (only && others.length === 0) {
    await takeModel(pier, chat, only);
    if (thinkingLevel) await takeThinkingLevel(pier, chat, thinkingLevel);
    return;
  }
  const row = await pickLive<Row>({
    title: "Pick a Model",
    filter: name,
    current: selection.model && referenceOf(selection.model),
    rows: () => [...groupedRows(session), separator("More models"), ...WAYS_IN],
    loading: fetchLists(chat, session),
  });
  if (row.model) await takeModel(pier, chat, row.model);
  else if (row.command) chat.run(row.command);
}

/** The last step of connecting any provider: the chat switches to one of the provider's models. */
export async function startUsing(pier: Pier, chat: Chat, provider: string, added?: readonly string[]): Promise<void> {
  const session = await chat.ready();
  const { models, selection } = session;
  await fetchLists(chat, session, [provider]);
  const name = models.getProvider(provider)?.name ?? provider;
  const offered = (await models.getAvailable(provider)).filter(({ id }) => added?.includes(id) ?? true);
  const model =
    offered.find(({ id }) => selection.model?.provider === provider && selection.model.id === id) ??
    preferredModel(offered);
  if (model) await takeModel(pier, chat, model);
  await refreshChats(pier);
  if (!model) return void chat.notify("warning", `${name} is connected, but offers no models to chat with.`);
  const actions = offered.length > 1 ? [{ label: "Pick Another Model", command: "pier.pickModel" } as const] : [];
  chat.notify("info", `${name} is set up. This chat uses ${model.name}.`, { actions });
}

async function takeModel({ context }: Pier, chat: Chat, model: Model<Api>): Promise<void> {
  const { selection, settings } = await chat.ready();
  await rememberChoice(context, settings, { model: { provider: model.provider, modelId: model.id } });
  await selection.setModel(model);
}

/** Asks the providers whose lists change, such as VS Code. One that fails keeps the list it had. */
async function fetchLists(chat: Chat, { models }: AgentSession, providers?: string[]): Promise<void> {
  const { errors } = await models.refresh({
    providers,
    allowNetwork: true,
    signal: AbortSignal.timeout(LIST_TIMEOUT_MS),
  });
  for (const [id, { message }] of errors) chat.notify("warning", `The models of ${id} could not be listed: ${message}`);
}

/** The models of the `enabledModels` setting come first, then each provider's. */
function groupedRows({ models, selection }: AgentSession): Row[] {
  const current = selection.model && referenceOf(selection.model);
  const scoped = selection.scoped.map(({ model }) => model);
  const rows: Row[] = [];
  let lastGroup: string | undefined;
  for (const model of new Set([...scoped, ...models.getAvailableSnapshot()])) {
    const group = scoped.includes(model) ? "Your models" : (models.getProvider(model.provider)?.name ?? model.provider);
    if (group !== lastGroup) rows.push(separator((lastGroup = group)));
    const key = referenceOf(model);
    const facts = [...(key === current ? ["in use"] : []), key, ...factsOf(model)];
    rows.push({ key, model, label: labelText(model.name), description: labelText(facts.join(" · ")) });
  }
  return rows;
}

function factsOf({ contextWindow, cost: { input, output } }: Model<Api>): string[] {
  const price = (dollars: number): string => `$${Number(dollars.toPrecision(3))}`;
  return [tokens.format(contextWindow), ...(input > 0 ? [`${price(input)} in, ${price(output)} out`] : [])];
}
