import { basename } from "node:path";
import * as vscode from "vscode";
import { makeVisible } from "../../approvals/visible-text.ts";
import type { Disposable } from "../../base/emitter.ts";
import type { Problem } from "../../base/errors.ts";
import type { Report } from "../../replay/in-child.ts";
import type { Effect, Finding, Total } from "../../replay/report.ts";
import * as words from "../../replay/wording.ts";
import { ago } from "../history/history-view.ts";
import { labelText, messageText } from "../workbench/plain-text.ts";

const VIEW = "pier.replay";
const ICONS: Record<Effect, [icon: string, color: string]> = {
  block: ["circle-slash", "problemsWarningIcon.foreground"],
  ask: ["question", "problemsInfoIcon.foreground"],
  rewrite: ["edit", "problemsInfoIcon.foreground"],
  throw: ["error", "problemsErrorIcon.foreground"],
};

interface Row extends vscode.TreeItem {
  children?: Row[];
  finding?: Finding;
}

const plain = (text: string): string => labelText(makeVisible(text));
const icon = (id: string, color: string): vscode.ThemeIcon => new vscode.ThemeIcon(id, new vscode.ThemeColor(color));

/** The Replay view in the panel, which is there once it has a report. */
export class ReportView implements Disposable {
  readonly #changes = new vscode.EventEmitter<void>();
  #rows: Row[] = [];
  #reports = 0;
  readonly #view = vscode.window.createTreeView<Row>(VIEW, {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: this.#changes.event,
      getTreeItem: (row) => row,
      getChildren: (parent) => (parent ? parent.children : this.#rows),
    },
  });

  async show(name: string, { summary, findings, problems }: Report): Promise<void> {
    const groups = words.inOrder(summary.totals).map((total) => groupRow(total, findings, summary.totals.length));
    // With new ids, VS Code does not keep what was folded in the last report.
    this.#rows = [...groups, ...problems.map(problemRow)].map((row, index) => ({
      ...row,
      id: `${this.#reports}/${index}`,
    }));
    this.#reports++;
    // VS Code holds back the second of two changes. A refresh that lands as the view opens can leave its groups empty.
    this.#changes.fire();
    this.#view.message = messageText(`${name}: ${words.describeExtent(summary).join(" ")}`);
    await vscode.commands.executeCommand("setContext", "pier.hasReplay", true);
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
  }

  dispose(): void {
    this.#view.dispose();
    this.#changes.dispose();
  }
}

/** Among several groups a long one is folded, or it would push the others out of sight. */
const SHORT_GROUP = 3;

function groupRow(total: Total, all: readonly Finding[], groups: number): Row {
  const [label, description] = words.describeTotal(total);
  const findings = all.filter(({ effect, kind }) => effect === total.effect && kind === total.kind);
  // What the user allowed is where a rule is most likely to be wrong.
  const isAllowed = ({ outcome }: Finding): number => Number(outcome === "allowed");
  const children = findings.toSorted((a, b) => isAllowed(b) - isAllowed(a)).map(findingRow);
  if (findings.length < total.count) children.push({ label: "…", description: "pier --replay lists the rest" });
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  const collapsibleState = groups === 1 || findings.length <= SHORT_GROUP ? Expanded : Collapsed;
  return { label, description, children, collapsibleState, iconPath: icon(...ICONS[total.effect]) };
}

function findingRow(finding: Finding): Row {
  const label = plain(words.describeSubject(finding));
  const outcome = words.describeOutcome(finding);
  const [reason, handler] = [words.describeReason(finding), words.describeHandler(finding)];
  const chat = `${finding.title}, ${ago(new Date(finding.time))}`;
  const description = plain([...(finding.kind === "input" ? [] : [outcome]), reason, handler, chat].join(" · "));
  return {
    label,
    description,
    finding,
    contextValue: finding.handler.extensionPath && "finding",
    tooltip: plain([label, `${handler}: ${reason}`, `Then: ${outcome}`, chat].join("\n")),
    accessibilityInformation: { label: `${label}, ${description}` },
    command: { command: "pier.replay.openMoment", title: "Open in Chat", arguments: [finding] },
  };
}

function problemRow({ severity, message, path = "", line }: Problem): Row {
  const at = new vscode.Position((line ?? 1) - 1, 0);
  const open = [vscode.Uri.file(path), { selection: new vscode.Range(at, at) }];
  return {
    label: plain(words.oneLine(message)),
    description: plain(line ? `${basename(path)}:${line}` : basename(path)),
    tooltip: plain(`${message}\n${path}`),
    iconPath: icon(severity, severity === "error" ? "problemsErrorIcon.foreground" : "problemsWarningIcon.foreground"),
    command: { command: "vscode.open", title: "Open", arguments: open },
  };
}
