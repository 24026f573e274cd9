/**
 * What crosses the network: blocks, messages (see {@code wire.proto}), their framing, and the join file that lets an
 * agent find and trust its hub.
 *
 * <p>Logic sees only {@link io.redohub.proto.wire.Link}. Netty's event loops do nothing but move messages in and out of
 * it, so they never wait on a disk or a database.
 */
@NullMarked
package io.redohub.proto.wire;

import org.jspecify.annotations.NullMarked;
