import "./styles/base.css";
import "./styles/dialog.css";
import "./styles/console.css";
import "./styles/editor.css";
import { takeToken } from "./api";
import { Console } from "./console/console";
import { Dialog } from "./dialog/dialog";
import { mountChrome } from "./shell";

takeToken();
mountChrome();
const page = location.hash.startsWith("#/console") ? new Console() : new Dialog();
document.body.append(page.element);
