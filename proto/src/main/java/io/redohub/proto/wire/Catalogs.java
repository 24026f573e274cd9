package io.redohub.proto.wire;

import io.redohub.proto.model.Catalog;
import io.redohub.proto.model.Column;
import io.redohub.proto.model.Table;
import io.redohub.proto.model.ValueType;
import io.redohub.proto.wire.message.CatalogMessage;
import io.redohub.proto.wire.message.ColumnMessage;
import io.redohub.proto.wire.message.TableMessage;

/** Converts a catalog to and from the message that is sent and stored. */
public final class Catalogs {
    private Catalogs() {}

    public static CatalogMessage encode(Catalog catalog) {
        CatalogMessage.Builder message = CatalogMessage.newBuilder().setVersion(catalog.version());
        for (Table table : catalog.tables()) {
            message.addTables(TableMessage.newBuilder()
                    .setSchema(table.schema())
                    .setName(table.name())
                    .addAllColumns(
                            table.columns().stream().map(Catalogs::encode).toList())
                    .addAllKey(table.key()));
        }
        return message.build();
    }

    private static ColumnMessage encode(Column column) {
        ColumnMessage.Builder message = ColumnMessage.newBuilder()
                .setName(column.name())
                .setType(column.type().name())
                .setScale(column.scale())
                .setNullable(column.nullable())
                .setLarge(column.large());
        if (column.size() != null) {
            message.setSize(column.size());
        }
        return message.build();
    }

    public static Catalog decode(CatalogMessage message) {
        return new Catalog(
                message.getVersion(),
                message.getTablesList().stream()
                        .map(table -> new Table(
                                table.getSchema(),
                                table.getName(),
                                table.getColumnsList().stream()
                                        .map(Catalogs::decode)
                                        .toList(),
                                table.getKeyList()))
                        .toList());
    }

    private static Column decode(ColumnMessage message) {
        return new Column(
                message.getName(),
                ValueType.valueOf(message.getType()),
                message.hasSize() ? message.getSize() : null,
                message.getScale(),
                message.getNullable(),
                message.getLarge());
    }
}
