package io.redohub.simulator.log;

/** A pluggable database, or with id 0 the whole of a database that has no containers. */
public record Container(int id, int uid) {
    public static final Container NONE = new Container(0, 0);

    public static Container pluggable(int id) {
        return new Container(id, 0x3d51_0000 + 7919 * id);
    }
}
