import QtQuick
import Cluster

Item {
    id: cluster

    readonly property color shade: "#080c14"

    width: 1280
    height: 480
    focus: true

    Keys.onUpPressed: Car.cruiseKmh = Math.min(Car.cruiseKmh + 10, 200)
    Keys.onDownPressed: Car.cruiseKmh = Math.max(Car.cruiseKmh - 10, 0)
    Keys.onSpacePressed: Car.cruiseKmh = Car.cruiseKmh > 0 ? 0 : 60
    Keys.onEscapePressed: Qt.quit()
    Keys.onPressed: event => {
        if (event.key === Qt.Key_N) map.night = !map.night
        if (event.key === Qt.Key_O) map.overview = !map.overview
    }

    MapItem {
        id: map
        anchors.fill: parent
        coveredLeft: dial.x + dial.width
        coveredRight: 220

        TapHandler { onTapped: map.overview = !map.overview }
    }

    // The map shows through the widgets' shade, and sinks into the bezel at both ends.
    Rectangle {
        anchors.fill: parent
        gradient: Gradient {
            orientation: Gradient.Horizontal
            GradientStop { position: 0; color: Qt.alpha(cluster.shade, 0.95) }
            GradientStop { position: 0.15; color: Qt.alpha(cluster.shade, 0.55) }
            GradientStop { position: 0.3; color: Qt.alpha(cluster.shade, 0.12) }
            GradientStop { position: 0.4; color: Qt.alpha(cluster.shade, 0) }
            GradientStop { position: 0.68; color: Qt.alpha(cluster.shade, 0) }
            GradientStop { position: 0.75; color: Qt.alpha(cluster.shade, 0.12) }
            GradientStop { position: 0.86; color: Qt.alpha(cluster.shade, 0.75) }
            GradientStop { position: 1; color: Qt.alpha(cluster.shade, 0.95) }
        }
    }

    SpeedDial {
        id: dial
        x: 40
        width: 400
        height: width
        anchors.verticalCenter: parent.verticalCenter
        cruise: Car.cruiseKmh
        speed: Car.speedKmh

        // The car reports once a second.
        Behavior on speed { NumberAnimation { duration: 1000 } }
    }

    Column {
        anchors { right: parent.right; margins: 40; verticalCenter: parent.verticalCenter }
        spacing: 28

        Readout { title: "DISTANCE"; value: Car.remainingKm.toFixed(1); unit: "km" }
        Readout {
            title: "ARRIVAL IN"
            value: Car.cruiseKmh > 0 ? Math.ceil(Car.remainingKm / Car.cruiseKmh * 60) : "–"
            unit: "min"
        }
        Readout { title: "CRUISE"; value: Car.cruiseKmh; unit: "km/h" }
    }

    Text {
        anchors { right: parent.right; bottom: parent.bottom; margins: 14; rightMargin: 40 }
        color: "#7d8aa0"
        font.pixelSize: 11
        horizontalAlignment: Text.AlignRight
        text: "↑ ↓ speed   Space stop\nN night   O overview"
    }
}
