/** The servers in other agents' files. Each is held back until it has the user's consent. */
import { resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage } from "../../src/base/errors.ts";
import { isJsonObject, type JsonObject, readJsonFile } from "../../src/base/json-file.ts";
import { claudeSettingsFiles, variablesOf } from "../other-agents/claude-settings.ts";
import { ABOVE, Consent, whyHeld } from "../other-agents/consent.ts";
import { describeVariables, type Launch } from "../other-agents/launch.ts";
import { type Finding, isOn, isTrusted, NOT_TRUSTED, report, SWITCHED_OFF } from "../other-agents/sources.ts";
import { APPROVE_FLAG, type FileEntry, type ImportedFile } from "./config-files.ts";
import type { Config } from "./config.ts";
import { definesServer, envFilePath, isSwitchedOff, serverName } from "./dialects.ts";
import { MissingInput } from "./inputs.ts";
import { serverKey, specOf } from "./server-spec.ts";
import { tell } from "./tell.ts";
import { fill, type Scope } from "./variables.ts";

/** Fields that say nothing of what runs or what is sent. */
const HARMLESS = ["type", "description", "timeout", "enabled", "disabled", "gallery", "version"];

interface Candidate {
  entry: FileEntry;
  launch: Launch;
}

export class ImportedServers {
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #files: ImportedFile[];
  readonly #config: Config;
  readonly #consent: Consent;
  #candidates: Candidate[] = [];
  /** What no yes would load. */
  #leftOut: Finding[] = [];
  #applied: Promise<void> | undefined;

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, files: ImportedFile[], config: Config) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.#files = files;
    this.#config = config;
    this.#consent = Consent.of(pi, ctx);
  }

  /** It does not wait for the user. */
  async start(): Promise<void> {
    this.#read();
    if (this.#pi.getFlag(APPROVE_FLAG)) this.#consent.allowForThisRun(this.#launches);
    await this.#apply();
    if (!this.#ctx.hasUI) return this.#consent.tellSkipped(this.#launches, APPROVE_FLAG);
    for (const { path } of this.#files)
      this.#config.watch(path, () => {
        this.#read();
        return this.#askAndApply();
      });
    // A message that follows the consent at once should find the servers.
    this.#pi.on("input", () => this.#applied);
    void this.#askAndApply();
  }

  /** `/mcp enable` and `/mcp disable` change the user's answer, and leave the other agent's file alone. */
  async command(args: string): Promise<boolean> {
    const [, verb, name = ""] = /^(enable|disable)\s+(.+)$/i.exec(args.trim()) ?? [];
    const launch = this.#candidates.find(({ entry }) => serverName(entry.name) === serverName(name))?.launch;
    if (!launch) return false;
    await (verb?.toLowerCase() === "enable" ? this.#consent.askAgain([launch]) : this.#consent.refuse(launch));
    if (this.#consent.isEnded) return true;
    await this.#apply();
    tell(this.#ctx, `${name} is ${this.#consent.answerOn(launch) ? "enabled" : "disabled"}.`);
    return true;
  }

  /** A line for each server that `/mcp` would not list. */
  get held(): string[] {
    return this.#findings()
      .filter(({ loaded }) => !loaded)
      .map(({ path, item, note }) => `${item ? `${item} in ` : ""}${path} is not used: ${note}`);
  }

  get #launches(): Launch[] {
    return this.#candidates.map(({ launch }) => launch);
  }

  async #askAndApply(): Promise<void> {
    const answered = this.#consent.ask(this.#launches);
    // A server whose entry has changed ends now, whatever the answer will be.
    await this.#apply();
    await answered;
    await this.#apply();
  }

  async #apply(): Promise<void> {
    if (this.#consent.isEnded) return;
    const findings = this.#findings();
    const sources = new Map(this.#files.map(({ path, source }) => [path, source]));
    for (const source of new Set(sources.values())) {
      report(
        this.#pi,
        source,
        findings.filter(({ path }) => sources.get(path) === source),
      );
    }
    const allowed = this.#candidates.filter(({ launch }) => this.#consent.answerOn(launch));
    await (this.#applied = this.#config.setImported(allowed.map(({ entry }) => entry)));
  }

  #findings(): Finding[] {
    const asked = this.#candidates.map(({ entry: { file, name }, launch }): Finding => {
      const answer = this.#consent.answerOn(launch);
      const note = answer ? undefined : whyHeld(answer, `/mcp enable ${name}`);
      return { path: file, item: name, loaded: answer === true, note };
    });
    return [...asked, ...this.#leftOut];
  }

  #read(): void {
    this.#candidates = [];
    this.#leftOut = [];
    for (const file of this.#files) {
      const { source, path, isAbove } = file;
      if (!isOn(this.#pi, source)) this.#leftOut.push({ path, loaded: false, note: SWITCHED_OFF });
      else if (!isTrusted(this.#ctx)) this.#leftOut.push({ path, loaded: false, note: NOT_TRUSTED });
      else if (isAbove) this.#leftOut.push({ path, loaded: false, note: ABOVE });
      else this.#attempt({ path }, () => this.#readFile(file));
    }
  }

  #readFile({ source, path }: ImportedFile): void {
    const { inputs, ...contents } = readJsonFile(path);
    const settings = source === "claude-mcp" ? claudeSettingsFiles(this.#ctx.cwd).map(readJsonFile) : [];
    const disabled = settings.flatMap(({ disabledMcpjsonServers }) => disabledMcpjsonServers ?? []);
    const given = settings.flatMap((one) => Object.entries(variablesOf(one)));
    for (const [name, value] of serversIn(contents)) {
      const references = JSON.stringify(value).split(/\$\{(?:env:)?(\w+)/);
      const variables = Object.fromEntries(given.filter(([variable]) => references.includes(variable)));
      const finding = { path, item: name };
      const rival = [...this.#config.ownEntries, ...this.#candidates.map(({ entry }) => entry)].find(
        (entry) => serverKey(entry.name) === serverKey(name) && isJsonObject(entry.value) && definesServer(entry.value),
      );
      const leaveOut = (note: string): void => void this.#leftOut.push({ ...finding, loaded: false, note });
      if (disabled.includes(name)) leaveOut("Claude Code's settings disable it");
      else if (isJsonObject(value) && isSwitchedOff(value)) leaveOut("its entry disables it");
      else if (rival) leaveOut(`${rival.file} has a server of that name`);
      else this.#attempt(finding, () => this.#add({ name, value, inputs, variables, file: path, isProject: true }));
    }
  }

  #add(written: FileEntry): void {
    const { cwd } = this.#ctx;
    const isAllowed = async (): Promise<boolean> => {
      await this.#consent.ask([launch]);
      return this.#consent.answerOn(launch) === true;
    };
    const entry = { ...written, isAllowed };
    try {
      specOf(entry, { cwd, canAsk: true, warn: () => undefined });
    } catch (error) {
      // Its inputs are asked for once it is allowed.
      if (!(error instanceof MissingInput)) throw error;
    }
    const launch = launchOf(entry, cwd);
    this.#candidates.push({ entry, launch });
  }

  #attempt(finding: Pick<Finding, "path" | "item">, read: () => void): void {
    try {
      read();
    } catch (error) {
      this.#leftOut.push({ ...finding, loaded: false, note: errorMessage(error) });
      if (!this.#ctx.hasUI) tell(this.#ctx, `${finding.path}: ${errorMessage(error)}`);
    }
  }
}

/** People mix up the agents' layouts, and a plugin's file has its servers at the top. */
function serversIn({ mcpServers, servers, mcp, ...top }: JsonObject): [string, unknown][] {
  const lists = [mcpServers, servers, isJsonObject(mcp) ? mcp.servers : undefined].filter((list) => list !== undefined);
  if (!lists.every(isJsonObject)) throw new Error("its servers must be an object, in { }");
  if (lists.length > 0) return lists.flatMap((list) => Object.entries(list));
  return Object.entries(top).filter(([, value]) => isJsonObject(value));
}

/** Variables are shown by name, since their values may be secrets. */
function launchOf({ name, value, file, inputs, variables = {} }: FileEntry, project: string): Launch {
  const { command, args, ...fields } = isJsonObject(value) ? value : {};
  const words = [command, args].flat().filter((word) => typeof word === "string");
  const line = words.map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word))).join(" ");
  const rest = Object.entries(fields)
    .filter(([key]) => !HARMLESS.includes(key))
    .map(([key, field]) => `${key}: ${JSON.stringify(field)}`);
  // An input's default may be what runs.
  const defaults = (Array.isArray(inputs) ? inputs.filter(isJsonObject) : [])
    .filter((input) => "default" in input && JSON.stringify(value).includes(`\${input:${String(input.id)}}`))
    .map((input) => `${String(input.id)} is by default ${JSON.stringify(input.default)}`);
  const scope: Scope = { cwd: project, variables, input: () => "", warn: () => undefined };
  const filled = (text: string): string => fill(text, scope, { isStrict: false });
  return {
    file,
    title: `MCP server ${name}`,
    lines: [line, ...rest, ...defaults, ...describeVariables(variables)].filter(Boolean),
    words: words.map(filled),
    cwd: resolve(project, typeof fields.cwd === "string" ? filled(fields.cwd) : "."),
    reads: typeof fields.envFile === "string" ? [envFilePath(fields.envFile, scope)] : [],
  };
}
