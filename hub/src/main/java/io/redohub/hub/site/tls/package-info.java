/** The port that agents dial: Netty, and a certificate that the hub makes for itself. */
@NullMarked
package io.redohub.hub.site.tls;

import org.jspecify.annotations.NullMarked;
