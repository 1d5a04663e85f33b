import type { ContractAgent } from "./agent";

/**
 * Stands between an agent and the mock, which leaves out what its one shape has no place for: system messages in the
 * middle of a conversation, and the namespaces that some APIs put MCP tools in. Declare it with `using`.
 */
export class Wiretap {
  /** Each request as it was sent. */
  readonly bodies: string[] = [];
  /** The agent, configured to go through this. */
  readonly agent: ContractAgent;
  private mockUrl = "";
  private readonly server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: (request) => this.relay(request) });

  constructor(agent: ContractAgent) {
    const configure: ContractAgent["configure"] = (setup) => {
      this.mockUrl = setup.url;
      return agent.configure({ ...setup, url: this.server.url.origin });
    };
    this.agent = { ...agent, configure };
  }

  private async relay(request: Request) {
    const { pathname, search } = new URL(request.url);
    const body = await request.text();
    this.bodies.push(body);
    const { method, headers } = request;
    const response = await fetch(this.mockUrl + pathname + search, { method, headers, body: body || undefined });
    // The mock is told to call `NAMESPACE::TOOL`, having no field for the first.
    const text = (await response.text()).replace(/"name":"(\w+)::/g, '"namespace":"$1","name":"');
    return new Response(text, {
      status: response.status,
      headers: [...response.headers].filter(([name]) => name === "content-type" || name === "retry-after"),
    });
  }

  [Symbol.dispose]() {
    this.server.stop(true);
  }
}
