import type { ToolDefinition, ToolExposure } from "@earendil-works/pi-coding-agent";
import { limitMcpContent, type McpClient, type Resource, type ResourceTemplate } from "@earendil-works/pi-mcp";
import { errorMessage } from "../../src/base/errors.ts";
import { isTransient } from "./connect.ts";
import { asJson, forModel, READ_RESOURCE_TOOL, saveOutput } from "./results.ts";
import type { Server } from "./server.ts";

const LIST_PARAMETERS = {
  type: "object",
  properties: {
    server: { type: "string", description: "One server's name. Without it, every server is asked" },
    cursor: { type: "string", description: "The nextCursor of an earlier page from that server" },
  },
} as const;

const READ_PARAMETERS = {
  type: "object",
  properties: { server: { type: "string" }, uri: { type: "string" } },
  required: ["server", "uri"],
} as const;

type Item = Resource | ResourceTemplate;

/** Resources and their templates are listed alike. */
interface Listing {
  name: string;
  label: string;
  description: string;
  field: string;
  all(client: McpClient, signal?: AbortSignal): Promise<Item[]>;
  page(client: McpClient, cursor?: string, signal?: AbortSignal): Promise<[Item[], string | undefined]>;
}

const LISTINGS: Listing[] = [
  {
    name: "list_mcp_resources",
    label: "List MCP resources",
    description: "Lists the resources of MCP servers, such as files, schemas and records.",
    field: "resources",
    all: (client, signal) => client.listResources({ signal }),
    page: (client, cursor, signal) =>
      client.listResourcesPage(cursor, { signal }).then((page) => [page.resources, page.nextCursor]),
  },
  {
    name: "list_mcp_resource_templates",
    label: "List MCP resource templates",
    description: "Lists URI templates for the resources that MCP servers do not list one by one.",
    field: "resourceTemplates",
    all: (client, signal) => client.listResourceTemplates({ signal }),
    page: (client, cursor, signal) =>
      client.listResourceTemplatesPage(cursor, { signal }).then((page) => [page.resourceTemplates, page.nextCursor]),
  },
];

/** The three tools that reach the resources of all servers, if any has some. They are as exposed as the most exposed. */
export function resourceTools(all: () => Server[]): ToolDefinition[] {
  const servers = (): Server[] =>
    all().filter(({ hasResources, spec }) => hasResources && spec.config.exposure !== "hidden");
  if (servers().length === 0) return [];
  const exposure: ToolExposure = servers().some(({ spec }) => spec.config.exposure === "direct")
    ? "direct"
    : "deferred";
  return [...LISTINGS.map((listing) => listTool(listing, servers)), readTool(servers)].map((tool) => ({
    ...tool,
    exposure,
    annotations: { readOnlyHint: true },
  }));
}

function listTool(listing: Listing, servers: () => Server[]): ToolDefinition {
  const { name, label, description, field } = listing;
  const fromOne = async (server: Server, cursor?: string, signal?: AbortSignal): Promise<object> => {
    const [items, nextCursor] = await read(server, signal, (client) => listing.page(client, cursor, signal));
    return { server: server.spec.name, [field]: usable(server, items), nextCursor };
  };
  const fromAll = async (signal?: AbortSignal): Promise<object> => {
    const errors: string[] = [];
    const lists = servers().map((server) =>
      read(server, signal, (client) => listing.all(client, signal)).then(
        (items) => usable(server, items),
        (error: unknown) => void errors.push(errorMessage(error)),
      ),
    );
    const items = (await Promise.all(lists)).flatMap((list) => list ?? []);
    return { [field]: items, ...(errors.length > 0 && { errors }) };
  };
  const tool: ToolDefinition<typeof LIST_PARAMETERS> = {
    name,
    label,
    description,
    parameters: LIST_PARAMETERS,
    async execute(_id, { server, cursor }, signal) {
      const result = await (server ? fromOne(named(servers(), server), cursor, signal) : fromAll(signal));
      const { content, ...details } = await limitMcpContent(
        [{ type: "text", text: JSON.stringify(result) }],
        saveOutput,
      );
      return { content, details, structuredContent: asJson(result) };
    },
  };
  return tool;
}

function readTool(servers: () => Server[]): ToolDefinition {
  const tool: ToolDefinition<typeof READ_PARAMETERS> = {
    name: READ_RESOURCE_TOOL,
    label: "Read MCP resource",
    description: "Reads a resource of an MCP server by its URI.",
    parameters: READ_PARAMETERS,
    async execute(_id, { server: name, uri }, signal) {
      const server = named(servers(), name);
      const { contents } = await read(server, signal, (client) => client.readResource(uri, { signal }));
      const { content, ...details } = await forModel(server, {
        content: contents.map((resource) => ({ type: "resource", resource })),
      });
      return { content, details, structuredContent: asJson({ server: name, uri, contents }) };
    },
  };
  return tool;
}

/** Reading changes nothing, so unlike a tool call it can be tried again. */
function read<T>(server: Server, signal: AbortSignal | undefined, send: (client: McpClient) => Promise<T>): Promise<T> {
  return server.request(signal, (client) =>
    send(client).catch((error: unknown) => {
      if (!isTransient(error)) throw error;
      return send(client);
    }),
  );
}

function named(servers: Server[], name: string): Server {
  const server = servers.find(({ spec }) => spec.name === name);
  if (server) return server;
  throw new Error(
    `No MCP server "${name}" has resources. These have: ${servers.map(({ spec }) => spec.name).join(", ")}.`,
  );
}

/** Leaves out icons and the pages of MCP Apps, which nothing here can show. */
function usable(server: Server, items: Item[]): object[] {
  return items
    .filter(
      (item) =>
        !("uri" in item ? item.uri : item.uriTemplate).startsWith("ui://") && !item.mimeType?.includes("mcp-app"),
    )
    .map((item) => ({ server: server.spec.name, ...item, icons: undefined, _meta: undefined }));
}
