import "../../../media/styles/inspector.css";
import { createRoot } from "react-dom/client";
import { connect } from "../page/host.ts";
import { Inspector } from "./inspector.tsx";
import { followRecords } from "./records.ts";

const root = createRoot(document.getElementById("root") ?? document.body);

followRecords();
connect(() => root.render(<Inspector />));
