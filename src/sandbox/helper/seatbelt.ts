/** The backend for macOS, which is the library's. Commands share the machine's loopback and its processes. */
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { CONFIGURATION_FOLDERS } from "../../base/configuration-names.ts";
import type { Backend } from "./backend.ts";
import type { NetworkProxy } from "./proxy.ts";

const DEVICES = ["/dev/stdout", "/dev/stderr", "/dev/null", "/dev/tty", "/dev/dtracehelper", "/dev/autofs_nowait"];

export async function startSeatbelt({ server }: NetworkProxy): Promise<Backend> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxyPort = (server.address() as AddressInfo).port;
  return {
    proxyPort,
    confine({ argv, env, layout }) {
      const writable = layout.pathsWith("write");
      // Seatbelt can refuse a name that does not exist yet.
      const reserved = writable.flatMap((folder) =>
        CONFIGURATION_FOLDERS.filter((name) => name !== ".git").map((name) => `${folder}/${name}`),
      );
      // The library sets the proxy's variables again, without the command's name in them.
      const proxy = Object.entries(env).filter(([name]) => /_proxy$/i.test(name));
      const wrapped = wrapCommandWithSandboxMacOS({
        command: `exec ${quote(["env", ...proxy.map(([name, value]) => `${name}=${value}`), ...argv])}`,
        needsNetworkRestriction: true,
        httpProxyPort: proxyPort,
        allowLocalBinding: true,
        allowUnixSockets: env.TMPDIR ? [env.TMPDIR] : [],
        allowPty: true,
        readConfig: { denyOnly: layout.pathsWith("hidden"), allowWithinDeny: layout.pathsWith("read", "write") },
        writeConfig: {
          allowOnly: [...DEVICES, ...writable],
          denyWithinAllow: [...layout.pathsWith("protected", "read", "hidden"), ...reserved].filter(
            (path) => !writable.some((folder) => folder.startsWith(`${path}/`)),
          ),
        },
      });
      return { program: "/bin/sh", args: ["-c", `exec ${wrapped}`], env, secretsRead: () => [] };
    },
    update: () => Promise.resolve(),
    stillRunning: () => [],
    activity: () => undefined,
    protect: () => false,
    end: () => Promise.resolve(),
  };
}
