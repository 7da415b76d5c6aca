// The world that a script sees. It is plain JavaScript because QuickJS runs this file as it is.
// Its value is a function that sets the realm up and returns another, which starts the script when
// called with nothing and after that settles one call at a time.
(openingJson) => {
  const { input, runId, checkOnly } = JSON.parse(openingJson);
  const DEEPEST = 64;
  const LONGEST_LABEL = 200;
  const LONGEST_WAIT = 10 * 365 * 24 * 3_600_000;
  const LEVELS = ["debug", "info", "warn", "error"];
  const STATUSES = ["pending", "running", "done", "failed", "skipped"];
  const CRITERIA = ["signal", "eventType", "resource", "author"];

  const tell = globalThis.report;
  const pending = new Map();
  let lastId = 0;
  // The step that the running code belongs to. Each call remembers it and restores it when it settles,
  // which keeps parallel steps apart.
  let currentStep;

  const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
  const isText = (value) => typeof value === "string" && value.trim() !== "";
  const isDuration = (value) => typeof value === "number" && value <= LONGEST_WAIT;
  const label = (value) => (isText(value) ? value.slice(0, LONGEST_LABEL) : undefined);

  function expect(condition, usage) {
    if (!condition) throw new TypeError(usage);
  }

  function report(kind, message) {
    const depths = new Map();
    const json = JSON.stringify(message, function (_key, original) {
      if (typeof original !== "object" || original === null) return original;
      expect(!(original instanceof Promise), "A promise was used as data. Is an `await` missing?");
      let value = original;
      if (value instanceof Error) value = { ...value, message: value.message };
      else if (value instanceof Map) value = Object.fromEntries(value);
      else if (value instanceof Set) value = [...value];
      depths.set(value, (depths.get(this) ?? 0) + 1);
      expect(depths.get(value) <= DEEPEST, `Data may be nested at most ${DEEPEST} levels deep.`);
      return value;
    });
    tell(kind, json);
  }

  function request(op, fields) {
    report("effect", { op, id: ++lastId, ...fields });
    // Made now, so that its stack names the line of the call.
    const failure = op === "tool" || op === "agent" ? new Error() : undefined;
    return new Promise((resolve, reject) => {
      pending.set(lastId, { resolve, reject, failure, step: currentStep });
    });
  }

  function settle(json) {
    const { id, value, error } = JSON.parse(json);
    const call = pending.get(id);
    pending.delete(id);
    currentStep = call.step;
    if (error) call.reject(Object.assign(call.failure, { retryable: false }, error));
    else call.resolve(value);
  }

  function fail(thrown) {
    // QuickJS throws null when it has no room left to make an error.
    if (thrown === null || (thrown instanceof InternalError && thrown.message === "out of memory")) {
      return tell("outcome", '{"exceeded":"memory"}');
    }
    const { code, name, message, stack, tool, callSeq, detail } = Object(thrown);
    const said = isText(message) ? message : isMap(thrown) ? JSON.stringify(thrown) : String(thrown);
    const frames = String(stack).match(/^.*<input>.*$/gm);
    report("outcome", {
      error: {
        code: label(code),
        message: (isText(name) && name !== "Error" ? `${name}: ${said}` : said).slice(0, 4000),
        stack: frames?.join("\n").replaceAll("<input>", "workflow.js"),
        tool: label(tool),
        callSeq: Number.isInteger(callSeq) ? callSeq : undefined,
        detail,
      },
    });
  }

  function branches(functions, name) {
    const usage = `ctx.${name} takes a list of functions, as in items.map((item) => () => work(item)).`;
    expect(Array.isArray(functions) && functions.every((each) => typeof each === "function"), usage);
    return functions.map(async (branch) => branch());
  }

  function delegate(spec) {
    expect(isMap(spec), "ctx.delegate takes an object, as in {title, brief}.");
    return request("agent", { input: spec, step: currentStep });
  }

  function log(...args) {
    const [level, message, data] = LEVELS.includes(args[0]) && args.length > 1 ? args : ["info", ...args];
    const isData = typeof message === "object" && data === undefined;
    return request(
      "log",
      isData ? { level, message: "", data: message } : { level, message: String(message), data },
    );
  }

  const ctx = Object.freeze({
    input,
    runId,
    delegate,
    agent: delegate,
    log,
    minutes: (count) => count * 60_000,
    hours: (count) => count * 3_600_000,
    now: () => request("now"),
    parallel: (functions) => Promise.all(branches(functions, "parallel")),
    parallelSettled: (functions) => Promise.allSettled(branches(functions, "parallelSettled")),

    call(tool, toolInput, options) {
      expect(isText(tool) && isMap(toolInput ?? {}), "ctx.call takes a tool's name and an object.");
      return request("tool", {
        tool: label(tool),
        input: toolInput ?? {},
        description: label(options?.description),
      });
    },

    sleep(ms) {
      expect(isDuration(ms), "ctx.sleep takes a number of milliseconds, up to ten years.");
      return request("sleep", { ms: Math.max(0, Math.ceil(ms)) });
    },

    waitForEvent(match, options) {
      const criteria = Object.entries(match ?? {}).filter(([, value]) => value !== undefined);
      expect(
        isMap(match ?? {}) && criteria.every(([key, value]) => CRITERIA.includes(key) && isText(value)),
        "ctx.waitForEvent takes {signal}, {eventType, resource, author} or {}, then {timeoutMs, label}.",
      );
      const timeout = options?.timeoutMs ?? Infinity;
      expect(timeout === Infinity || isDuration(timeout), "timeoutMs is a number, up to ten years.");
      const timeoutMs = timeout === Infinity ? undefined : Math.max(0, Math.ceil(timeout));
      return request("wait", {
        match: Object.fromEntries(criteria),
        timeoutMs,
        label: label(options?.label),
      });
    },

    async step(name, work) {
      expect(isText(name) && typeof work === "function", "ctx.step takes a label and a function.");
      const outer = currentStep;
      const step = { label: label(name) };
      step.id = await request("step", { phase: "start", ...step });
      currentStep = step;
      let ok = false;
      try {
        const value = await work();
        ok = true;
        return value;
      } finally {
        await request("step", { phase: "end", label: step.label, stepId: step.id, ok });
        currentStep = outer;
      }
    },

    plan(plan) {
      const listed = Array.isArray(plan) ? plan : plan?.steps;
      const usage = "ctx.plan takes {title, steps}: up to 100 labels, or objects with a label.";
      expect(Array.isArray(listed) && listed.length <= 100, usage);
      const steps = listed.map((each, index) => {
        const step = isMap(each) ? each : { label: each };
        expect(isText(step.label), usage);
        const status = STATUSES.includes(step.status) ? step.status : "pending";
        return { id: label(step.id) ?? `plan-${index + 1}`, label: label(step.label), status };
      });
      return request("plan", { plan: { title: label(plan.title), steps } });
    },

    progress(update) {
      const fraction = Number.isFinite(update?.fraction)
        ? Math.min(1, Math.max(0, update.fraction))
        : undefined;
      report("progress", { fraction, label: label(update?.label) });
    },

    continueAsNew(state) {
      report("outcome", { continued: true, output: state });
      return new Promise(() => {});
    },
  });

  // Models reach for console.log out of habit.
  globalThis.console = Object.fromEntries(
    ["log", ...LEVELS].map((name) => [
      name,
      (message, ...data) =>
        void log(name === "log" ? "info" : name, message, data.length > 1 ? data : data[0]),
    ]),
  );
  // Anything that could tell one replay from another.
  for (const name of ["Date", "performance", "WeakRef", "FinalizationRegistry", "Atomics", "report"]) {
    delete globalThis[name];
  }
  delete Math.random;

  // The script has been loaded under this name, so importing it fetches nothing.
  const start = () =>
    void import("<input>")
      .then(async ({ default: main }) => {
        expect(
          typeof main === "function",
          "A script needs `export default async function (input, ctx) {…}`.",
        );
        report("outcome", { output: checkOnly ? null : await main(input, ctx) });
      })
      .catch(fail)
      .catch(fail);

  return (json) => (json ? settle(json) : start());
};
