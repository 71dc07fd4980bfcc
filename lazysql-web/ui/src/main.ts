import "./styles/base.css";
import "./styles/dialog.css";
import "./styles/console.css";
import "./styles/editor.css";
import { takeToken } from "./api";
import { Dialog } from "./dialog/dialog";
import { mountChrome } from "./shell";

takeToken();
mountChrome();
// The dialog must be quick, so it doesn't wait for the console's code.
if (location.hash.startsWith("#/console")) void import("./console/console").then(({ Console }) => document.body.append(new Console().element));
else document.body.append(new Dialog().element);
