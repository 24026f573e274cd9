package io.redohub.simulator.storage;

/** How an update is carried out. A piece that outgrows its limits is split whatever the shape. */
public enum UpdateShape {
    /** One URP for each piece touched, and an LMN for each other piece that has columns to log. */
    IN_PLACE,
    /** The same, with the columns from the first to the last changed one packed into one field (KDOM2). */
    PACKED,
    /** The same as in place, after an LKR on the head. */
    LOCK_FIRST,
    /** The first piece touched moves to another block: IRP and ORP for a head, and otherwise IRP, DRP and CFA. */
    MIGRATE,
    /** The whole row is written anew from its head on: ORP, and a DRP for each other piece. */
    RETURN_HOME,
    /** The first piece touched is cut in two: IRP and ORP. */
    SPLIT_PIECE
}
