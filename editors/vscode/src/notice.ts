/** A notification would turn a link in the author's text into a command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** The server's reason for a refusal, as a sentence. */
export function reason(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}
