// The least that a server can do, to measure ours against.
console.log(Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("ok") }).url.href);
