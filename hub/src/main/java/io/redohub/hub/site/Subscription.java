package io.redohub.hub.site;

import io.redohub.hub.journal.Journal;
import io.redohub.hub.stream.StreamView;
import io.redohub.proto.model.Failure;
import io.redohub.proto.wire.Block;
import io.redohub.proto.wire.BlockHeader;
import io.redohub.proto.wire.Catalogs;
import io.redohub.proto.wire.Link;
import io.redohub.proto.wire.message.AgentMessage;
import io.redohub.proto.wire.message.HubMessage;
import io.redohub.proto.wire.message.Subscribe;
import io.redohub.proto.wire.message.Subscribed;

/** One request for everything after a cursor, and how far it has been served. */
final class Subscription implements AutoCloseable {
    private final Subscribe request;
    private final StreamView stream;
    private final Link<AgentMessage, HubMessage> link;
    private final Journal.Reader journal;

    private long credit;
    private boolean started;
    private long next;
    private int catalog;

    /** Whether the last block sent was whole. A pause takes effect only there, so no target is left mid-transaction. */
    private boolean atPosition = true;

    Subscription(Subscribe request, StreamView stream, Link<AgentMessage, HubMessage> link) {
        this.request = request;
        this.stream = stream;
        this.link = link;
        journal = stream.reader();
        credit = request.getCreditBytes();
    }

    void addCredit(long bytes) {
        credit += bytes;
    }

    /** Sends or passes over one block if it can, and says whether it did. Throws if the cursor cannot be served. */
    boolean sendNext(SiteState site) {
        BlockHeader head = stream.head();
        checkCursor(site.site().name(), head);
        if (!started) {
            start(head);
            site.served(request.getPosition());
        }
        if (next > head.number()
                || credit <= 0
                || !link.isWritable()
                || (atPosition && site.site().paused())) {
            return false;
        }
        Block block = journal.read(next);
        BlockHeader header = block.header();
        Long voidFrom = stream.status().voidFrom();
        if (voidFrom != null && header.position() >= voidFrom && atPosition) {
            return false;
        }
        next++;
        // A cursor can be ahead of the journal, which then has to catch up with it.
        if (header.position() > request.getPosition()) {
            sendCatalog(header.catalog());
            link.send(HubMessage.newBuilder().setBlock(block.bytes()).build());
            credit -= block.bytes().size();
            atPosition = header.whole();
            site.served(header.position());
        }
        return true;
    }

    /** The floor rises before the commit that raises it is published, so a site is stopped short of that commit. */
    private void checkCursor(String site, BlockHeader head) {
        if (request.getIncarnation() != 0
                && head.incarnation() != 0
                && request.getIncarnation() != head.incarnation()) {
            throw new Failure(
                    "Site " + site + " holds another incarnation of the source (resetlogs id "
                            + request.getIncarnation() + ") than the hub reads (" + head.incarnation() + ").",
                    "Load its target anew, without the schema redohub.");
        }
        if (request.getPosition() < head.floor()) {
            throw Sites.belowFloor(site, request.getPosition(), head.floor());
        }
    }

    private void start(BlockHeader head) {
        next = firstAfterCursor(head);
        link.send(HubMessage.newBuilder()
                .setSubscribed(Subscribed.newBuilder().setId(request.getId()))
                .build());
        sendCatalog(
                next > head.number()
                        ? head.catalog()
                        : journal.read(next).header().catalog());
        started = true;
    }

    /** Positions never fall from one block to the next. */
    private long firstAfterCursor(BlockHeader head) {
        long low = 1;
        long high = head.number() + 1;
        // Outward from the head, where most cursors are, so that old segments stay unopened.
        for (long reach = 1; low < high; reach *= 2) {
            long probe = Math.max(high - reach, (low + high) >>> 1);
            if (journal.read(probe).header().position() > request.getPosition()) {
                high = probe;
            } else {
                low = probe + 1;
            }
            reach = Math.min(reach, head.number());
        }
        return low;
    }

    private void sendCatalog(int version) {
        if (version != catalog) {
            link.send(HubMessage.newBuilder()
                    .setCatalog(Catalogs.encode(stream.catalog(version)))
                    .build());
            catalog = version;
        }
    }

    @Override
    public void close() {
        journal.close();
    }
}
