// Run by scripts/test, which gives it a /usr of its own.

import { dpkg } from "./user.js";

dpkg("--install", process.env.DEB);
await import("./review.js");
await import("./webview.js");
await import("./console.js");
