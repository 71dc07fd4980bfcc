import "./styles/base.css";
import "./styles/dialog.css";
import { takeToken } from "./api";
import { Dialog } from "./dialog/dialog";

takeToken();
const [, , id] = location.hash.split("/");
document.body.append(new Dialog(id ? { id: decodeURIComponent(id) } : {}).element);
