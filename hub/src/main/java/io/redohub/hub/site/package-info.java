/**
 * The sites, and feeding each from its own cursor.
 *
 * <p>The target owns a site's cursor, and its agent states it on every subscription. The position kept here is only for
 * display, so it may lag, and a site restored from a backup simply asks for an earlier one.
 *
 * <p>Each connection has a {@link io.redohub.hub.site.SiteFeed} on a thread of its own, so that a site that is slow, or
 * is reading old blocks from disk, delays no other. They share only {@link io.redohub.hub.site.Sites}.
 */
@NullMarked
package io.redohub.hub.site;

import org.jspecify.annotations.NullMarked;
