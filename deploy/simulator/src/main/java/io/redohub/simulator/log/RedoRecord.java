package io.redohub.simulator.log;

/** The record being built: fill {@link #fields}, turn them into a vector, and repeat. The writer reuses one. */
public final class RedoRecord {
    public static final int DATA_BLOCK_CLASS = 1;

    private static final int BLOCK_CHANGE = 1;
    private static final int MARKER = 6;
    private static final int ENCRYPTED = 0x80;

    private final OracleVersion version;
    private final Bytes vectors;
    private final Fields fields;
    private Container container = Container.NONE;
    private long blockScn;
    private boolean encrypting;

    RedoRecord(OracleVersion version, Bytes vectors, Fields fields) {
        this.version = version;
        this.vectors = vectors;
        this.fields = fields;
    }

    /** The fields of the next vector. */
    public Fields fields() {
        return fields;
    }

    public void addBlockChange(Opcode opcode, int blockClass, int block, int dataObjectId) {
        header(opcode, BLOCK_CHANGE)
                .u16(2, blockClass)
                .u16(4, block >>> 22)
                .u16(6, dataObjectId >>> 16)
                .u32(8, block)
                .scn(12, blockScn)
                .u16(22, dataObjectId);
        takeFields();
    }

    /** Adds a vector that changes no block. */
    public void addMarker(Opcode opcode) {
        header(opcode, MARKER).u16(2, 0).u16(4, 0).u32(8, 0).scn(12, 0);
        takeFields();
    }

    /** Makes the rest of this record look as it does in an encrypted tablespace: only the headers can be read. */
    public void encryptFollowingVectors() {
        encrypting = true;
    }

    public OracleVersion version() {
        return version;
    }

    public Container container() {
        return container;
    }

    void reset(Container container, long blockScn) {
        this.container = container;
        this.blockScn = blockScn;
        encrypting = false;
        vectors.clear();
        fields.clear();
    }

    Bytes vectors() {
        return vectors;
    }

    private Bytes header(Opcode opcode, int type) {
        if (version.isAtLeast(OracleVersion.V12_1)) {
            vectors.append(32).u16(18, 0).u16(24, container.id()).u16(28, 0);
        } else {
            vectors.append(24);
        }
        return vectors.u8(0, opcode.layer()).u8(1, opcode.code()).u8(21, encrypting ? type | ENCRYPTED : type);
    }

    private void takeFields() {
        if (encrypting) {
            fields.scramble();
        }
        fields.writeTo(vectors);
        fields.clear();
    }
}
