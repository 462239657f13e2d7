import type { Problem } from '../../model/problem';
import type { Drift } from '../verify/classify/verdict';

/** How one source has been treating one download lately. It is not stored: a new worker starts afresh. */
export class SourceHealth {
  /** Connections that fail together are one failure: each remembers the round in which it began. */
  round = 0;
  /** Rounds in a row that brought nothing. */
  failures = 0;
  stalls = 0;
  barrenReplies = 0;
  mismatchesAt: number[] = [];
  /** Times that its redirects led to another copy of the file than the one begun. */
  strays = 0;
  wholeOffers = 0;
  failedEndChecks = 0;
  /** Where its last whole reply ended cleanly, though short of the file's end. */
  endedShortAt?: number;
  notBefore = 0;
  problem?: Problem;
  /** The most to ask for at once, for a server that cuts long replies. */
  span = Infinity;
  mostConnections = Infinity;
  /** The next request skips the pinned address. */
  viaLink = false;
  pinWorked = false;
  pinFailures = 0;
  /** The next request has no Range, to learn whether that is what fails. */
  plainNext = false;
  plainSuccesses = 0;
  drift?: Drift;
  /** Its ranges have been tried on the file's end. */
  probed = false;
  /** Nothing shows that it serves the same version, so it is used only when no other source can be. */
  standby = false;
  /** Of one healthy connection, in bytes a second. */
  speed = 0;
  latencyMs = 0;

  progressed(): void {
    this.failures = this.stalls = this.barrenReplies = this.strays = this.plainSuccesses = this.notBefore = 0;
    this.problem = undefined;
  }

  forgive(): void {
    if (this.problem?.kind !== 'rate-limited') this.failures = this.stalls = this.notBefore = 0;
  }
}
