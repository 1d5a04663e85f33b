import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { binary } from "../../support/binary";
import type { TempHome } from "../../support/home";

export async function connect(home: TempHome, cwd = home.dir, args = ["mcp"], env = {}) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: binary(), args, cwd, env: { ...home.env, ...env } }));
  const call = async (name: string, input: object = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return (isError ? "ERROR " : "") + content[0].text;
  };
  return { client, call, [Symbol.asyncDispose]: () => client.close() };
}
