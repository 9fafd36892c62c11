import { once } from "node:events";
import type { ModelRuntime } from "../../models/model-runtime.ts";
import type { SecretStore } from "../../models/secrets.ts";
import { isInside } from "../../base/paths.ts";
import { canonical, hasProjectResources } from "../../resources/place.ts";
import { onBehalfOf } from "../../session/on-behalf.ts";
import { signalProcess } from "../../tools/shell/process-tree.ts";
import type { ExtensionScope } from "../scope.ts";
import { inheritedPlace, parentSession } from "./inheritance.ts";
import type { Method, Params, RelayedProvider, Request, Value } from "./relay-protocol.ts";

/** How long a child has to end its own tools after Stop. */
const GRACE_MS = 4_000;

/** One launch of a program, which may be or may start a sub-agent. */
export interface Child {
  readonly scope: ExtensionScope;
  readonly origin: () => string;
  /** The signal of the run that started it. */
  readonly launchedIn: AbortSignal | undefined;
  /** Aborted by Stop, or by the end of the chat. Nothing more is done for the child after that. */
  readonly ended: AbortController;
}

interface Exchange<Name extends Method> extends Child {
  /** The child no longer waits for the answer. */
  readonly closed: AbortSignal;
  readonly reply: (value: Value<Name>) => void;
}

type Answers = { [Name in Method]: (params: Params<Name>, exchange: Exchange<Name>) => Promise<void> };

export async function answer<Name extends Method>(
  { method, params }: Request<Name>,
  exchange: Exchange<Name>,
): Promise<void> {
  if (exchange.launchedIn?.aborted) exchange.ended.abort();
  if (exchange.ended.signal.aborted && method !== "join" && method !== "charge")
    throw new Error("The chat has stopped this sub-agent.");
  await ANSWERS[method](params, exchange);
}

const ANSWERS: Answers = {
  async join({ cwd, pid, idles }, { scope, launchedIn, ended, closed, reply }) {
    if (ended.signal.aborted) return reply("stop");
    const { models, activity, setup } = parentSession(scope, "a sub-agent");
    const { restricted, ...place } = inheritedPlace(scope, cwd);
    const isVouchedFor = setup.verdict && isInside(canonical(scope.cwd), canonical(cwd));
    const trusted = hasProjectResources(cwd) || isVouchedFor ? place.trusted : undefined;
    const { ripgrepPath } = scope.host;
    reply({
      trusted,
      restricted,
      isSandboxed: isSandboxed(scope),
      ripgrepPath,
      apiKeys: [...models.runtimeKeys],
      providers: nativeProviders(models),
    });

    const accompany = async (stop?: AbortSignal): Promise<void> => {
      stop?.addEventListener("abort", () => ended.abort());
      await whenAborted(AbortSignal.any([ended.signal, closed]));
      reply("stop");
      await whenAborted(AbortSignal.any([closed, AbortSignal.timeout(GRACE_MS)]));
      if (!closed.aborted) signalProcess(pid, "SIGKILL");
    };
    await (idles ? accompany(launchedIn) : activity.perform("sub-agent", accompany));
  },

  async work(_, { scope, ended, closed }) {
    await parentSession(scope, "a sub-agent").activity.perform("sub-agent", (stop) => {
      stop.addEventListener("abort", () => ended.abort());
      return whenAborted(closed);
    });
  },

  async ask(question, exchange) {
    const { scope, origin, reply } = exchange;
    const { ui } = parentSession(scope, "a sub-agent").runner.createContext(scope.extension);
    const title = `${origin()}: ${question.title}`;
    const terms = { timeout: question.timeout, signal: signalOf(exchange) };
    if (question.method === "confirm") reply(await ui.confirm(title, question.message, terms));
    else reply(await ui.select(title, question.options, terms));
  },

  async check({ action, call }, exchange) {
    const { scope, origin, reply } = exchange;
    const { approver } = onBehalfOf(scope.host, origin());
    const permit = await approver.check(action, { ...call, signal: signalOf(exchange) });
    reply({ permit, isSandboxed: isSandboxed(scope) });
  },

  async command({ call, shellPath, opened, command, cwd, timeout, env, follows }, exchange) {
    const { scope, origin, reply } = exchange;
    const signal = signalOf(exchange);
    const { sandbox } = onBehalfOf(scope.host, origin());
    const operations = sandbox?.operations({ ...call, signal }, shellPath, opened);
    if (!operations) throw new Error("The chat has no sandbox, so the command did not run.");
    const onData = (data: Buffer): void => reply({ output: data.toString("base64") });
    const onLeftRunning = follows ? (leftRunning: number) => reply({ leftRunning }) : undefined;
    reply(await operations.exec(command, cwd, { onData, onLeftRunning, signal, timeout, env }));
  },

  async effect({ call }, exchange) {
    const run = (): Promise<void> => {
      exchange.reply();
      return whenAborted(exchange.closed);
    };
    await (exchange.scope.host.aroundEffect?.({ ...call, signal: signalOf(exchange) }, run) ?? run());
  },

  async stream({ model, context, options }, exchange) {
    const { models } = parentSession(exchange.scope, "a sub-agent");
    for await (const event of models.streamSimple(model, context, { ...options, signal: signalOf(exchange) })) {
      exchange.reply(event);
    }
  },

  async admit(request, exchange) {
    exchange.reply((await exchange.scope.host.meter?.admit(request, signalOf(exchange))) ?? true);
  },
  charge: async ({ cost, provider }, { scope, reply }) => reply(scope.host.meter?.charge(cost, provider)),
  block: async (block, { scope, origin, reply }) => reply(onBehalfOf(scope.host, origin()).onBlock(block)),

  // Through the chat, a child sees unsaved changes, and its own can be reviewed and undone.
  readFile: async ({ path }, { scope, reply }) => reply(await scope.host.files.read(path)),
  writeFile: async ({ path, text, base }, { scope, reply }) => reply(await scope.host.files.write(path, text, base)),
  unsavedFiles: async (_, { scope, reply }) => reply((await scope.host.files.unsaved?.()) ?? []),

  secretKeys: async (_, { scope, reply }) => reply((await scope.host.secrets?.keys()) ?? []),
  getSecret: async ({ key }, { scope, reply }) => reply(await scope.host.secrets?.get(key)),
  storeSecret: async ({ key, value }, { scope, reply }) => reply(await secretsOf(scope).store(key, value)),
  deleteSecret: async ({ key }, { scope, reply }) => reply(await scope.host.secrets?.delete(key)),
};

function nativeProviders(models: ModelRuntime): RelayedProvider[] {
  return models
    .getRegisteredProviderIds()
    .flatMap((id) => models.getRegisteredNativeProvider(id) ?? [])
    .filter(({ id }) => models.hasConfiguredAuth(id))
    .map(({ id, name }) => ({ id, name, models: models.getModels(id) }));
}

const isSandboxed = ({ host }: ExtensionScope): boolean => host.sandbox?.isInUse() ?? false;

function secretsOf({ host }: ExtensionScope): SecretStore {
  if (host.secrets) return host.secrets;
  throw new Error("A sub-agent of the command line cannot save a key.");
}

const signalOf = ({ closed, ended }: Pick<Exchange<Method>, "closed" | "ended">): AbortSignal =>
  AbortSignal.any([closed, ended.signal]);

async function whenAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}
