import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { piCommand, runPier, start } from "../support/command-line.ts";
import { useProject } from "../support/project.ts";
import { useHttpServer } from "../support/mcp-servers.ts";
import { useMcpChat } from "./mcp-chat.ts";

/** The reference server behind OAuth. The user agrees at once, and `expire` withdraws the access token. */
async function useProtectedServer() {
  let generation = 1;
  const url: string = await useHttpServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", url);
    const json = (value: object) =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (pathname === "/mcp" && request.headers.authorization === `Bearer token-${generation}`) return false;
    if (pathname === "/mcp") response.writeHead(401, { "www-authenticate": "Bearer" }).end();
    else if (pathname.includes("oauth-protected-resource"))
      json({ resource: `${url}/mcp`, authorization_servers: [url] });
    else if (pathname === "/register")
      void text(request).then((body) => json({ ...JSON.parse(body), client_id: "client" }));
    else if (pathname === "/token")
      json({ access_token: `token-${generation}`, refresh_token: "again", token_type: "Bearer" });
    else if (pathname === "/authorize") {
      response
        .writeHead(302, { location: `${searchParams.get("redirect_uri")}?code=yes&state=${searchParams.get("state")}` })
        .end();
    } else {
      json({
        issuer: url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
        registration_endpoint: `${url}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    }
    return true;
  });
  return { servers: { "my-web": { url: `${url}/mcp`, exposure: "direct" } }, expire: () => generation++ };
}

const linkIn = (said: () => string) => vi.waitUntil(() => /http:\S+\/authorize\S+/.exec(said())?.[0], 30_000);

test("signing in through the browser, refreshing and signing out", async () => {
  const { servers, expire } = await useProtectedServer();
  const { chat, agentDir, declared, mcp } = await useMcpChat(servers, { hasUI: false });
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  expect(await declared()).toEqual([]);

  const signingIn = mcp("login my-web");
  await fetch(await linkIn(() => printed.mock.calls.join("\n")));
  await signingIn;
  expire();
  expect((await chat.call("mcp__my_web__echo", { message: "in" })).output).toBe("Echo: in");

  const file = join(agentDir, "mcp-auth.json");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await mcp("logout my-web");
  expect(readFileSync(file, "utf8")).not.toContain("token-");
  expect((await chat.call("mcp__my_web__echo", { message: "out" })).output).toContain("/mcp login my-web");
});

test("a sign-in made with pi holds in Pier", async () => {
  const { servers } = await useProtectedServer();
  const project = await useProject({ agentFiles: { "mcp.json": JSON.stringify({ mcpServers: servers }) } });
  // With no PATH, pi finds no browser to open.
  const { child, finished } = start(project, [...piCommand(), "mcp", "login", "my-web"], { env: { PATH: "" } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
  await fetch(await linkIn(() => output));
  await finished;
  project.model.reply([["mcp__my_web__echo", { message: "in" }]]);
  await runPier(project, ["-p", "--auto-approve", "hi"]);
  expect(project.model.requests.at(-1)?.body.messages.at(-1)?.content).toBe("Echo: in");
});
