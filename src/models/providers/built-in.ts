/** pi-ai's providers with all their models, which is a megabyte to load. Only `importCatalog` imports this. */
import { registerLazyBedrockProvider } from "@earendil-works/pi-ai/lazy-bedrock-provider";
import { registerLazyOAuthFlows } from "@earendil-works/pi-ai/lazy-oauth";
import { builtinProviders, radiusProvider } from "@earendil-works/pi-ai/providers/all";
import type { Catalog } from "./catalog.ts";

// Without these, pi-ai imports the flows and the AWS SDK by paths that a bundle does not have.
registerLazyOAuthFlows();
registerLazyBedrockProvider();

export const createCatalog = (): Catalog => ({
  providers: new Map(builtinProviders().map((provider) => [provider.id, provider])),
  gateway: radiusProvider,
});
