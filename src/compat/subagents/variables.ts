/** Names the socket in the environment of every child. It is empty when the chat cannot answer. */
export const SOCKET_VARIABLE = "PIER_PARENT_SOCKET";
/** Says which launch a child comes from. Nothing is answered without it. */
export const TOKEN_VARIABLE = "PIER_PARENT_TOKEN";
