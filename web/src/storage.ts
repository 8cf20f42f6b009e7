type Area = 'localStorage' | 'sessionStorage';

// A browser that blocks cookies throws at the mere mention of its storage. The app then remembers nothing.

export function recall(area: Area, key: string): string | undefined {
  try {
    return window[area].getItem(`chaintool.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(area: Area, key: string, value: string): void {
  try {
    window[area].setItem(`chaintool.${key}`, value);
  } catch {}
}
