import type { ChatRecord } from "../chat/chat-records.ts";

export const HAS_MARKS = "hasMarks";

/** Whether a chat has changes to mark. It is stored, so that after a reload only such a chat starts Pier by itself. */
export const hasMarks = ({ memory }: ChatRecord): boolean => memory[HAS_MARKS] === true;
