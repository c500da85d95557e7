import QtQuick

Column {
    id: readout

    property string title
    property string value
    property string unit

    anchors.right: parent.right

    Text {
        anchors.right: parent.right
        color: "#8fa0b8"
        font { pixelSize: 12; letterSpacing: 2 }
        text: readout.title
    }
    Row {
        anchors.right: parent.right
        spacing: 6

        Text { id: number; color: "white"; font.pixelSize: 38; text: readout.value }
        Text {
            anchors.baseline: number.baseline
            color: "#8fa0b8"
            font.pixelSize: 16
            text: readout.unit
        }
    }
}
