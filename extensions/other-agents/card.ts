/** The card that says what was loaded, and `/other-agents`, which shows it again and switches sources. */
import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, relative } from "node:path";
import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { makeVisible } from "../../src/approvals/visible-text.ts";
import { errorCode } from "../../src/base/errors.ts";
import { getAgentDir, isInside } from "../../src/base/paths.ts";
import { withSlashes } from "../../src/resources/patterns.ts";
import { updateSettings } from "../../src/resources/settings.ts";
import { tell } from "../mcp/tell.ts";
import { type Finding, isOn, type Source, SOURCES } from "./sources.ts";

export type Reports = ReadonlyMap<Source, Finding[]>;

/** The names on a line of the card that appears by itself. */
const BRIEF = 5;
const ALL_SOURCES = Object.keys(SOURCES) as Source[];

const foundSources = (reports: Reports): Source[] => ALL_SOURCES.filter((source) => reports.get(source)?.length);

/** Shows the card, unless one about the same files has been shown before. */
export async function showIfNew(reports: Reports, ctx: ExtensionContext): Promise<void> {
  const facts = foundSources(reports).map((source) =>
    reports.get(source)?.map(({ path, item, loaded }) => [path, item, loaded]),
  );
  const digest = createHash("sha256").update(JSON.stringify([ctx.hasUI, facts]));
  const folder = join(getAgentDir(), "cache", "pier", "other-agents");
  const isNew = await mkdir(folder, { recursive: true })
    .then(() => writeFile(join(folder, digest.digest("hex")), "", { flag: "wx" }))
    .then(
      () => true,
      (error: unknown) => errorCode(error) !== "EEXIST",
    );
  if (isNew) show(reports, ctx, BRIEF);
}

export async function command(
  pi: ExtensionAPI,
  reports: Reports,
  typed: string,
  ctx: ExtensionCommandContext,
): Promise<void> {
  const [verb = "", name] = typed.trim().split(/\s+/);
  if (verb === "") return show(reports, ctx, Infinity);
  if (verb === "switch") {
    const sources = foundSources(reports);
    const labels = sources.map((source) => `Switch ${isOn(pi, source) ? "off" : "on"} ${SOURCES[source]}`);
    const source = sources[labels.indexOf((await ctx.ui.select("For all projects", labels)) ?? "")];
    return source && (await set(source, !isOn(pi, source), ctx));
  }
  const source = ALL_SOURCES.find((known) => known === name);
  if (source && (verb === "on" || verb === "off")) return await set(source, verb === "on", ctx);
  tell(ctx, `Use /other-agents on or off, with one of: ${ALL_SOURCES.join(", ")}.`, "warning");
}

async function set(source: Source, on: boolean, ctx: ExtensionCommandContext): Promise<void> {
  const place = { cwd: ctx.cwd, agentDir: getAgentDir(), trusted: false, restricted: false };
  await updateSettings(place, "user", { otherAgents: { [source]: on } });
  tell(ctx, `Switched ${on ? "on" : "off"} ${SOURCES[source]}.`);
  await ctx.reload();
}

function show(reports: Reports, ctx: ExtensionContext, limit: number): void {
  if (foundSources(reports).length === 0) return tell(ctx, "No files of other agents were found.");
  const all = foundSources(reports).flatMap((source) => reports.get(source)?.map((one) => ({ ...one, source })) ?? []);
  const grouped = (loaded: boolean, keyOf: (finding: (typeof all)[number]) => string): [string, string][] => {
    const findings = all.filter((finding) => finding.loaded === loaded);
    return [...new Set(findings.map(keyOf))].map((key) => {
      const names = findings.filter((finding) => keyOf(finding) === key).map((finding) => nameOf(finding, ctx.cwd));
      return [key, listed(names, limit)];
    });
  };
  const loaded = grouped(true, ({ source }) => SOURCES[source]).map(([source, names]) => `• ${source}: ${names}`);
  const left = grouped(false, ({ note }) => (note ? ` (${note})` : "")).map(([why, names]) => `• ${names}${why}`);
  const section = (title: string, items: string[]): string[] =>
    items.length > 0 ? [[title, ...items.map(makeVisible)].join("\n")] : [];
  const text = [
    ...section("Loaded from other agents' files:", loaded),
    ...section("Not loaded:", left),
    ...(limit === BRIEF ? ["/other-agents shows this again, in full."] : []),
  ];
  tell(ctx, text.join("\n\n"), "info", [{ label: "Switch a Source…", command: "/other-agents switch" }]);
}

function listed(names: string[], limit: number): string {
  const more = names.length - limit;
  return more > 1 ? `${names.slice(0, limit).join(", ")} and ${more} more` : names.join(", ");
}

function nameOf({ path, item, loaded, note }: Finding, cwd: string): string {
  const fromHome = isInside(homedir(), path) ? join("~", relative(homedir(), path)) : path;
  const file = withSlashes(isInside(cwd, path) ? relative(cwd, path) : fromHome);
  if (!loaded) return item ? `${item} in ${file}` : file;
  return `${item ?? file}${note ? ` (${note})` : ""}`;
}
