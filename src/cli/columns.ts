export { alignColumns } from "../display/columns";
