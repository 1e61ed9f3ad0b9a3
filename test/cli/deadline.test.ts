import { expect, it, onTestFinished, vi } from 'vitest';
import { Deadline } from '../../src/cli/app/deadline.ts';

it('counts the time before and after a prompt, but not the time at it', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const stop = new AbortController();
  const deadline = new Deadline(60_000, stop);
  vi.advanceTimersByTime(40_000);
  await deadline.excusing(() => vi.advanceTimersByTimeAsync(600_000));
  vi.advanceTimersByTime(19_999);
  expect(stop.signal.aborted).toBe(false);
  vi.advanceTimersByTime(1);
  expect(stop.signal.reason).toMatchObject({ reason: 'Timeout', message: 'Timed out after 1m.' });
});
