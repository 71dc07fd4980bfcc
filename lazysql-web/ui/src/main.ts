import "./styles/base.css";
import "./styles/dialog.css";
import { takeToken } from "./api";
import { Dialog } from "./dialog/dialog";

takeToken();
document.body.append(new Dialog().element);
