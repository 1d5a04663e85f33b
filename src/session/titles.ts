/** These are greetings and go-aheads in the languages that cw speaks. The list is model-made. */
const PLEASANTRIES = [
  "yes|no|ok|okay|sure|yep|yeah|nope|please|continue|go on|go ahead|do it|thanks|thank you|correct|proceed|fine",
  "alright|got it|sounds good|lgtm|you decide|your call|you pick|you choose|your choice|up to you|test|ping",
  "hi|hello|hey|yo|hi there|hello there|hey there|good morning|good afternoon|good evening",
  "你好|您好|嗨|哈喽|哈囉|在吗|在嗎|早|早上好|早安|好|好的|是|是的|继续|繼續|谢谢|謝謝|可以|中文",
  "こんにちは|こんばんは|おはよう|おはようございます|はい|続けて|ありがとう",
  "안녕|안녕하세요|네|계속|감사합니다",
  "привет|здравствуйте|добрый день|доброе утро|да|нет|продолжай|спасибо",
  "hola|buenas|buenos días|buenas tardes|sí|continúa|gracias",
  "bonjour|salut|bonsoir|coucou|oui|non|merci",
  "hallo|guten tag|guten morgen|moin|servus|ja|nein|weiter|danke",
  "olá|ola|oi|bom dia|boa tarde|sim|não|obrigado|obrigada",
  "merhaba|selam|günaydın|evet|hayır|devam|teşekkürler",
];

/** A paste is known by its opening: a shell prompt, an `ls -l` listing, a timestamped log, a lone path or link. */
const PASTE =
  /^(?:(?:\S+ )?[\w.-]+@[\w.-]+[: ][^\n]{0,200}?\n?[$#] |\$ \S|[-dl][-r][-w][-xsS][-rwxsStT]{6}|\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d|(?:~\/|\/[^\s/]+\/|\w+:\/\/)\S*$)/;

/** A pleasantry is a greeting, a go-ahead, or a keystroke or two. */
export function isPleasantry(text: string): boolean {
  if (text.length > 40) return false;
  if (/^[ -~]{1,2}$/.test(text)) return true;
  const words = text.toLowerCase().replace(/^[\s¡¿]+|[\s.,!?~。，！？～]+$/g, "");
  return !words.includes("|") && PLEASANTRIES.some((line) => `|${line}|`.includes(`|${words}|`));
}

export function isPaste(text: string): boolean {
  return PASTE.test(text);
}

/** The topic is a prompt made into a title. It is empty when the prompt does not say what the session is about. */
export function topicOf(prompt: string): string {
  const text = prompt.replace(/\[Image #\d+\]/g, "").trim();
  return isPleasantry(text) || isPaste(text) ? "" : text;
}

/** An agent's titler, given a handoff's or a judge's opening, names the session after that and not after the work. */
export function restatesSeed(title: string): boolean {
  return /^(?:Continue \w+ session\b|Continue the work from this |Continue from where you left off|This session is being continued|You are filtering a list of past AI)/.test(
    title,
  );
}
