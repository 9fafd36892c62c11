export * from "../../src/testing/model-server.ts";
