import "./styles/base.css";
import "./styles/dialog.css";
import { takeToken } from "./api";
import { Dialog } from "./dialog/dialog";
import { mountChrome } from "./shell";

takeToken();
mountChrome();
document.body.append(new Dialog().element);
