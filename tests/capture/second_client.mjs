// Reads a run with the TypeScript SDK, and prints what it found. Arguments: the server's command.
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import process from "node:process";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "second-client", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const read = async (uri) => (await client.readResource({ uri })).contents[0];
const { resources } = await client.listResources();
const { resourceTemplates } = await client.listResourceTemplates();
const status = JSON.parse((await read(resources[0].uri)).text);
const hashes = [];
while (hashes.length < status.watermarks.frameSequence) {
  const batch = JSON.parse((await read(`${resources[0].uri}/batch?afterFrame=${hashes.length}`)).text);
  for (const frame of batch.frames) {
    const png = Buffer.from((await read(frame.uri)).blob, "base64");
    hashes.push(createHash("sha256").update(png).digest("hex"));
  }
}
const found = { server: client.getServerVersion(), ...(await client.listTools()), resourceTemplates, status, hashes };
process.stdout.write(JSON.stringify(found));
await client.close();
