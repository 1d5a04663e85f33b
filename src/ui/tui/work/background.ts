import type { Host } from "../../../platform/host";
import type { Delay, Order, Report, TaskKind, Tasks } from "./tasks";

/**
 * A `Background` is a worker for one kind of task, started when first needed. Each request takes the place of the one
 * before.
 */
export class Background<K extends TaskKind> {
  busy = false;
  delay: Delay | undefined;
  failure: string | undefined;
  private worker: Worker | undefined;
  private id = 0;
  private onUpdate: (update: Tasks[K]["update"]) => void = () => {};

  constructor(
    private readonly kind: K,
    private readonly host: Host,
    private readonly onChange: () => void,
  ) {}

  start(request: Tasks[K]["request"], onUpdate: (update: Tasks[K]["update"]) => void): void {
    this.worker ??= this.spawn();
    this.onUpdate = onUpdate;
    this.order({ kind: this.kind, host: this.host, request });
  }

  cancel(): void {
    this.delay = undefined;
    this.order(undefined);
  }

  private order(job: Order<K>["job"]): void {
    this.busy = job !== undefined;
    this.failure = undefined;
    const order: Order<K> = { id: ++this.id, job };
    // A worker that wakes may take this thread's core, so it is told after the key's frame. The first order has none.
    if (order.id === 1) this.worker?.postMessage(order);
    else setImmediate(() => this.worker?.postMessage(order));
  }

  private spawn(): Worker {
    // The worker does not keep cw alive: the archive and the index are made to be left at any moment.
    const worker = new Worker(Bun.main, { argv: ["picker"], ref: false });
    worker.onmessage = ({ data }: MessageEvent<Report<K>>) => this.receive(data);
    worker.onerror = ({ message }) => {
      this.worker = undefined;
      this.receive({ id: this.id, done: true, failure: message });
    };
    worker.unref();
    return worker;
  }

  private receive(report: Report<K>): void {
    // An outdated task's delay holds up the current one too.
    if ("delay" in report) this.delay = this.busy ? report.delay : undefined;
    else if (report.id !== this.id) return;
    else if ("update" in report) this.onUpdate(report.update);
    else [this.busy, this.delay, this.failure] = [false, undefined, report.failure];
    this.onChange();
  }
}
