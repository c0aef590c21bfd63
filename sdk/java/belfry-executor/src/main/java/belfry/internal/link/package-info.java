/**
 * The executor's end of the link, whose rules are in docs/link.md. {@link
 * belfry.internal.link.Link} starts and stops the parts:
 *
 * <pre>
 * node -- offers --&gt; Poller --&gt; Runner --&gt; OpenRun --&gt; Outbox --&gt; Reporter -- reports --&gt; node
 *                                                        '--&gt; Saver --&gt; Folder
 * </pre>
 */
package belfry.internal.link;
